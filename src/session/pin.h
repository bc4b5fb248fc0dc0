/* The key that a player expects of its session: given, or kept in a file from the first join. */
#ifndef SESSION_PIN_H
#define SESSION_PIN_H

#include "peertop/player.h"
#include "wire/noise.h"

/* Zeroed, it accepts any key. */
typedef struct key_pin {
    bool known;
    uint8_t key[KEY_SIZE];
    char *path; /* NULL if the key was given */
} key_pin;

/* Fails if the config holds a secret and no way to check who gets it. Close it even then. */
bool pin_open(key_pin *pin, const pt_player_config *config, pt_error *error);
/* Writes the file, if this is the first use. The error says what the player can do. */
bool pin_check(key_pin *pin, const uint8_t key[KEY_SIZE], pt_error *error);
void pin_close(key_pin *pin);

#endif
