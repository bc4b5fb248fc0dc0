/* Validates account names, and decides which of them count as the same. */
#ifndef SESSION_SERVER_ACCOUNTS_ACCOUNT_NAME_H
#define SESSION_SERVER_ACCOUNTS_ACCOUNT_NAME_H

#include "peertop/types.h"

/* Folding can make a name three times as long. */
enum { ACCOUNT_NAME_SIZE = PT_MAX_NAME + 1, ACCOUNT_KEY_SIZE = 3 * ACCOUNT_NAME_SIZE };

/* Gives the form that all spellings of a name share: no spaces, no capitals, NFC, and Latin letters
 * for the Greek and Cyrillic ones that look like them. False, with the reason, for a bad name. */
bool account_name_fold(const char *name, char out[ACCOUNT_KEY_SIZE], pt_error *error);
/* A valid name without its spaces, in lower case. The result never equals a folded name. */
void account_name_spelling(const char *name, char out[ACCOUNT_KEY_SIZE]);

#endif
