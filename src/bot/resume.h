/* The file of `peertop bot --resume-file`: each bot's resume token, under its name. */
#ifndef BOT_RESUME_H
#define BOT_RESUME_H

#include <jansson.h>

#include "peertop/types.h"

/* Zeroed, or opened with no path, it keeps nothing. */
typedef struct resume_book {
    const char *path;
    json_t *tokens;
    bool changed;
} resume_book;

/* A missing file is an empty book. Any other file is refused, so that it is never overwritten. */
bool resume_open(resume_book *book, const char *path, pt_error *error);
void resume_close(resume_book *book);
/* NULL if there is none. */
const char *resume_token_of(const resume_book *book, const char *name);
void resume_keep(resume_book *book, const char *name, const char *token);
/* Writes the file, private to the user, if a token has been kept since the last call. */
bool resume_save(resume_book *book, pt_error *error);

#endif
