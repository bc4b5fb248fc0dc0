/* The bot's secret, and how it knows the relay that may be sent it. */
#ifndef BOT_CREDENTIALS_H
#define BOT_CREDENTIALS_H

#include "peertop/types.h"

typedef struct credentials {
    char *secret_file, *session_key, *pin_file; /* options, which their table frees */
    char *secret;
} credentials;

/* Reads the secret, and checks the key or the pin file. With something to keep secret and neither
 * of those, it names a pin file for that address in the user's config folder. */
bool credentials_open(credentials *self, const char *address, bool has_host_token, pt_error *error);
void credentials_close(credentials *self);

#endif
