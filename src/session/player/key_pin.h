/* The key that a player expects of its session: given, or kept in a file from the first join. */
#ifndef SESSION_PLAYER_KEY_PIN_H
#define SESSION_PLAYER_KEY_PIN_H

#include "os/workqueue.h"
#include "peertop/player.h"
#include "wire/noise.h"

/* Zeroed, it accepts any key. */
typedef struct key_pin {
    bool known;
    uint8_t key[KEY_SIZE];
    char *path;       /* NULL if the key was given */
    workqueue writer; /* its job uses the other members while it runs */
    pt_error write_error;
} key_pin;

/* Fails if the config holds a secret and no way to check who gets it. Close it even then. */
bool key_pin_open(key_pin *pin, const pt_player_config *config, pt_error *error);
/* At the first use of a file, starts a thread that writes the key there. */
void key_pin_offer(key_pin *pin, const uint8_t key[KEY_SIZE]);
bool key_pin_is_writing(const key_pin *pin);
/* For an offered key, once the pin is not writing. The error says what the player can do. */
bool key_pin_check(const key_pin *pin, const uint8_t key[KEY_SIZE], pt_error *error);
/* Waits for the write. */
void key_pin_close(key_pin *pin);

#endif
