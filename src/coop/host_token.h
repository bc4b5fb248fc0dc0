/* The file that holds the host token, which the relay and a hosting bot both read. */
#ifndef COOP_HOST_TOKEN_H
#define COOP_HOST_TOKEN_H

#include "peertop/types.h"

/* Gives the file's one line without the space around it, for the caller to free; NULL if there is
 * no path. An error never quotes the file. */
bool host_token_read(const char *path, char **out, pt_error *error);

#endif
