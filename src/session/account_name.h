/* Which names an account may have, and which of them count as the same. */
#ifndef SESSION_ACCOUNT_NAME_H
#define SESSION_ACCOUNT_NAME_H

#include "peertop/types.h"

enum { ACCOUNT_NAME_SIZE = PT_MAX_NAME + 1 };

/* Gives the form that all spellings of a name share: no spaces, no capitals, and Latin letters for
 * the Greek and Cyrillic ones that look like them. False, with the reason, for a bad name. */
bool account_name_fold(const char *name, char out[ACCOUNT_NAME_SIZE], pt_error *error);

#endif
