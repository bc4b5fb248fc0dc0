#include "session/player/key_pin.h"

#include <stdlib.h>
#include <string.h>

#include "base/util.h"
#include "os/fs.h"
#include "os/path.h"
#include "storage/json_file.h"
#include "storage/keys.h"

static const char format[] = "peertop pinned key";

static bool is_given(const char *text)
{
    return text && *text;
}

static bool load(key_pin *pin, pt_error *error)
{
    json_t *root = json_file_read(pin->path, format, error);
    if (!root)
        return false;
    const char *key = json_string_value(json_object_get(root, "key"));
    pin->known = key && key_parse(key, pin->key);
    json_decref(root);
    if (!pin->known)
        return json_file_damaged(pin->path, error);
    return true;
}

bool key_pin_open(key_pin *pin, const pt_player_config *config, pt_error *error)
{
    if (is_given(config->session_key)) {
        pin->known = key_parse(config->session_key, pin->key);
        if (!pin->known)
            return fail(error, "the session's key must be the %d characters that the session shows",
                        KEY_TEXT_SIZE - 1);
    } else if (is_given(config->pin_file)) {
        pin->path = strdup(config->pin_file);
        if (!pin->path)
            return fail_memory(error);
        if (os_exists(pin->path))
            return load(pin, error);
    } else if (is_given(config->secret) || is_given(config->host_token) ||
               is_given(config->ticket)) {
        return fail(error, "a secret, host token or ticket goes only to a known session: set "
                           "session_key or pin_file");
    }
    return true;
}

static bool create(const key_pin *pin, pt_error *error)
{
    char key[KEY_TEXT_SIZE];
    char *folder = os_path_parent(pin->path);
    bool made = folder ? os_make_dirs(folder, error) : fail_memory(error);
    free(folder);
    if (!made)
        return false;
    key_format(pin->key, key);
    return json_file_write(pin->path, format, json_pack("{s:s}", "key", key), false, error);
}

/* Reads the file back, so that players that race to create it agree on one key. */
static void save(void *user)
{
    key_pin *pin = user;
    if (os_exists(pin->path) || create(pin, &pin->write_error))
        load(pin, &pin->write_error);
}

void key_pin_offer(key_pin *pin, const uint8_t key[KEY_SIZE])
{
    if (!pin->path || pin->known)
        return;
    memcpy(pin->key, key, KEY_SIZE);
    workqueue_submit(&pin->writer, save, pin, &pin->write_error);
}

bool key_pin_check(const key_pin *pin, const uint8_t key[KEY_SIZE], pt_error *error)
{
    char text[KEY_TEXT_SIZE];
    key_format(key, text);
    if (pin->path && !pin->known)
        return fail(error, "the session's key could not be pinned: %s", pin->write_error.text);
    if (!pin->known || memcmp(pin->key, key, KEY_SIZE) == 0)
        return true;
    if (pin->path)
        return fail(error,
                    "the session's key has changed to %s, so this may be an impostor; nothing "
                    "secret was sent. If its owner confirms that key, delete %s and join again",
                    text, pin->path);
    return fail(error,
                "the session's key is %s, not the one given, so this may be an impostor; nothing "
                "secret was sent. Check the address, and ask the session's owner for its key",
                text);
}

void key_pin_close(key_pin *pin)
{
    workqueue_close(&pin->writer);
    free(pin->path);
    *pin = (key_pin){0};
}
