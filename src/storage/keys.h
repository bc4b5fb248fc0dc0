/* Converts keys to and from text, and stores secret keys in files. */
#ifndef STORAGE_KEYS_H
#define STORAGE_KEYS_H

#include "wire/noise.h"

enum { KEY_TEXT_SIZE = 44 }; /* URL-safe base64 with no padding, and a NUL */

/* Returns `out`. */
const char *key_format(const uint8_t key[KEY_SIZE], char out[KEY_TEXT_SIZE]);
bool key_parse(const char *text, uint8_t key[KEY_SIZE]);

/* Reads the key in `folder`/`name`, first creating the folder and a new key if there is none. */
bool key_file_open(const char *folder, const char *name, key_pair *out, pt_error *error);
/* The same for the key that identifies this user to sessions. */
bool user_key_open(key_pair *out, pt_error *error);
bool user_key_exists(void);

#endif
