/* The server key that a player expects: given in its config, or saved at its first join. */
#ifndef SESSION_PLAYER_KEY_PIN_H
#define SESSION_PLAYER_KEY_PIN_H

#include "os/workqueue.h"
#include "peertop/player.h"
#include "wire/noise.h"

/* A zeroed pin accepts any key. */
typedef struct key_pin {
    bool known;
    uint8_t key[KEY_SIZE];
    char *path;       /* NULL if the key was given */
    workqueue writer; /* its job uses the other members while it runs */
    pt_error write_error;
} key_pin;

/* Fails if the config has a secret but no way to verify the server. Close the pin even then. */
bool key_pin_open(key_pin *pin, const pt_player_config *config, pt_error *error);
/* If the pin file does not exist yet, starts writing this key to it in the background. */
void key_pin_offer(key_pin *pin, const uint8_t key[KEY_SIZE]);
/* Call after key_pin_offer(), once `writer` is idle. The error says what the player can do. */
bool key_pin_check(const key_pin *pin, const uint8_t key[KEY_SIZE], pt_error *error);
/* Waits for the write. */
void key_pin_close(key_pin *pin);

#endif
