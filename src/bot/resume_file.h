/* The file of `peertop bot --resume-file`: each bot's resume token, under its name. */
#ifndef BOT_RESUME_FILE_H
#define BOT_RESUME_FILE_H

#include <jansson.h>

#include "os/workqueue.h"

/* Zeroed, or opened with no path, it keeps nothing. */
typedef struct resume_file {
    const char *path;
    json_t *tokens;
    bool changed;
    workqueue writer;
    /* Only the writer uses these while a write is running. */
    json_t *copy;
    bool saved;
    pt_error write_error;
} resume_file;

/* A missing file counts as empty. A file of another format is refused, not overwritten. */
bool resume_file_open(resume_file *self, const char *path, pt_error *error);
/* Call it only when resume_file_is_idle(). */
void resume_file_close(resume_file *self);
/* NULL if there is none. */
const char *resume_file_get(const resume_file *self, const char *name);
void resume_file_set(resume_file *self, const char *name, const char *token);
/* Starts a background write, private to the user, if a token was set since the last one, and with
 * `wait` waits for it. Returns false once for each write that failed. */
bool resume_file_save(resume_file *self, bool wait, pt_error *error);
/* True when no token is waiting to be written. */
bool resume_file_is_idle(const resume_file *self);

#endif
