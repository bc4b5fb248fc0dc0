/* The file that holds the host token, which the relay and a hosting bot both read. */
#ifndef COOP_HOST_TOKEN_H
#define COOP_HOST_TOKEN_H

#include "peertop/types.h"

/* Sets `*out` to the file's one line, trimmed, for the caller to free; or to NULL if `path` is
 * NULL. An error never quotes the file's content. */
bool host_token_read(const char *path, char **out, pt_error *error);

#endif
