/* The file of `peertop bot --resume-file`: each bot's resume token, under its name. */
#ifndef BOT_RESUME_H
#define BOT_RESUME_H

#include <jansson.h>

#include "os/workqueue.h"

/* Zeroed, or opened with no path, it keeps nothing. */
typedef struct resume_book {
    const char *path;
    json_t *tokens;
    bool changed;
    workqueue writer;
    /* Only the writer uses these while a write is running. */
    json_t *copy;
    bool saved;
    pt_error trouble;
} resume_book;

/* A missing file is an empty book. Any other file is refused, so that it is never overwritten. */
bool resume_open(resume_book *book, const char *path, pt_error *error);
/* The book must be idle. */
void resume_close(resume_book *book);
/* NULL if there is none. */
const char *resume_token_of(const resume_book *book, const char *name);
void resume_keep(resume_book *book, const char *name, const char *token);
/* Has a thread write the file, private to the user, if a token has been kept since the last write.
 * Unless told to `wait`, it does not. False, once, for each write that has failed. */
bool resume_save(resume_book *book, bool wait, pt_error *error);
/* True when no token is waiting to be written. */
bool resume_is_idle(const resume_book *book);

#endif
