/* A bot's login secret, and the key by which it verifies the relay before sending any secret. */
#ifndef BOT_CREDENTIALS_H
#define BOT_CREDENTIALS_H

#include "peertop/types.h"

typedef struct credentials {
    char *secret_file, *session_key, *pin_file; /* options, which their table frees */
    char *secret;
} credentials;

/* Reads the secret, and checks the key or the pin file. If the bot has a secret or a host token but
 * neither of those, it uses a pin file for that address in the user's config folder. */
bool credentials_open(credentials *self, const char *address, bool has_host_token, pt_error *error);
void credentials_close(credentials *self);

#endif
