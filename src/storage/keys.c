#include "storage/keys.h"

#include <sodium.h>
#include <stdlib.h>
#include <string.h>

#include "base/util.h"
#include "os/env.h"
#include "os/fs.h"
#include "storage/json_file.h"

static const char format[] = "peertop key";
static const int base64 = sodium_base64_VARIANT_URLSAFE_NO_PADDING;

const char *key_format(const uint8_t key[KEY_SIZE], char out[KEY_TEXT_SIZE])
{
    return sodium_bin2base64(out, KEY_TEXT_SIZE, key, KEY_SIZE, base64);
}

bool key_parse(const char *text, uint8_t key[KEY_SIZE])
{
    size_t size = 0;
    return sodium_base642bin(key, KEY_SIZE, text, strlen(text), NULL, &size, NULL, base64) == 0 &&
           size == KEY_SIZE;
}

static bool create(const char *folder, const char *path, pt_error *error)
{
    if (!os_make_dirs(folder, error))
        return false;
    key_pair generated;
    char secret[KEY_TEXT_SIZE];
    key_pair_generate(&generated);
    json_t *content = json_pack("{s:s}", "secret", key_format(generated.secret, secret));
    sodium_memzero(&generated, sizeof generated);
    sodium_memzero(secret, sizeof secret);
    return json_file_write(path, format, content, false, error);
}

static bool load(const char *path, key_pair *out, pt_error *error)
{
    json_t *root = json_file_read(path, format, error);
    if (!root)
        return false;
    bool ok = key_parse(member_text(root, "secret"), out->secret) &&
              crypto_scalarmult_base(out->public_key, out->secret) == 0;
    json_decref(root);
    return ok ? true : json_file_damaged(path, error);
}

bool key_file_open(const char *folder, const char *name, key_pair *out, pt_error *error)
{
    if (sodium_init() < 0)
        return fail(error, "libsodium could not start");
    char *path = text_format("%s/%s", folder, name);
    if (!path)
        return fail_memory(error);
    /* A new key is read back too, so that two processes that race to create it agree. */
    bool exists = os_exists(path) || create(folder, path, error);
    bool ok = exists && load(path, out, error);
    free(path);
    return ok;
}

bool user_key_open(key_pair *out, pt_error *error)
{
    char *folder = os_config_dir(error);
    bool ok = folder && key_file_open(folder, "console.key", out, error);
    free(folder);
    return ok;
}

bool user_key_exists(void)
{
    char *folder = os_config_dir(NULL);
    char *path = folder ? text_format("%s/console.key", folder) : NULL;
    bool exists = path && os_exists(path);
    free(path);
    free(folder);
    return exists;
}
