#include "storage/invite.h"

#include <sodium.h>
#include <stdlib.h>
#include <string.h>

#include "base/parse.h"
#include "base/text.h"
#include "base/util.h"
#include "os/fs.h"
#include "storage/json_file.h"
#include "wire/admin.h"

enum { CHECK_SIZE = 4, MAX_PACKED = 512 };

static const char format[] = "peertop invite";
static const int base64 = sodium_base64_VARIANT_URLSAFE_NO_PADDING;

/* A four-byte checksum follows the CBOR, so that a copying mistake is not reported as a changed
 * key. */
void invite_format(const invite *self, buffer *out)
{
    uint8_t packed[MAX_PACKED + crypto_hash_sha256_BYTES];
    char text[2 * MAX_PACKED];
    pt_writer writer = pt_writer_over(packed, MAX_PACKED);
    pt_write_bytes(&writer, self->key, sizeof self->key);
    pt_write_bytes(&writer, self->secret, sizeof self->secret);
    write_string(&writer, self->session);
    write_string(&writer, self->address);
    crypto_hash_sha256(packed + writer.size, packed, writer.size);
    sodium_bin2base64(text, sizeof text, packed, writer.size + CHECK_SIZE, base64);
    buffer_printf(out, INVITE_PREFIX "%s", text);
}

/* Returns the size of the CBOR, or 0 if the base64 or the checksum is wrong. */
static size_t decode(const char *text, uint8_t packed[MAX_PACKED + CHECK_SIZE])
{
    uint8_t check[crypto_hash_sha256_BYTES];
    size_t size = 0;
    int status = sodium_base642bin(packed, MAX_PACKED + CHECK_SIZE, text, strlen(text), " \t\r\n",
                                   &size, NULL, base64);
    if (status != 0 || size <= CHECK_SIZE)
        return 0;
    size -= CHECK_SIZE;
    crypto_hash_sha256(check, packed, size);
    return memcmp(check, packed + size, CHECK_SIZE) == 0 ? size : 0;
}

static bool read_fields(pt_reader *reader, invite *out)
{
    if (!read_exactly(reader, out->key, sizeof out->key))
        return false;
    if (!read_exactly(reader, out->secret, sizeof out->secret))
        return false;
    if (!name_valid(read_string(reader, out->session, sizeof out->session), "."))
        return false;
    return *read_string(reader, out->address, sizeof out->address) != '\0';
}

bool invite_parse(const char *text, invite *out, pt_error *error)
{
    uint8_t packed[MAX_PACKED + CHECK_SIZE];
    text = skip_byte_order_mark(text);
    text += strspn(text, " \t\r\n");
    if (strncmp(text, INVITE_PREFIX, strlen(INVITE_PREFIX)) != 0)
        return fail(error, "that is not an invite; one is printed by \"peertop invite\"");
    pt_reader reader = pt_reader_over(packed, decode(text + strlen(INVITE_PREFIX), packed));
    if (!read_fields(&reader, out))
        return fail(error, "the invite is cut short or mistyped; copy all of it again");
    return true;
}

const char *invite_hash(const uint8_t secret[INVITE_SECRET_SIZE], char out[INVITE_HASH_SIZE])
{
    uint8_t hash[crypto_hash_sha256_BYTES];
    crypto_hash_sha256(hash, secret, INVITE_SECRET_SIZE);
    return sodium_bin2hex(out, INVITE_HASH_SIZE, hash, sizeof hash);
}

bool admin_name_check(const char *name, pt_error *error)
{
    bool valid = *name && *name != '-' && strlen(name) <= PT_MAX_NAME;
    for (const char *at = name; valid && *at; at++)
        valid = *at & 0x80 || name_valid((char[]){*at, '\0'}, ".@");
    if (valid)
        return true;
    return fail(error,
                "an admin's name is one word of at most %d bytes: letters, digits, "
                "'.', '@', '_' and '-'",
                PT_MAX_NAME);
}

bool invite_hash_valid(const char *hash)
{
    return strlen(hash) == INVITE_HASH_SIZE - 1 && !hash[strspn(hash, "0123456789abcdef")];
}

static char *invite_path(const char *folder, const char *hash)
{
    return text_format("%s/invites/%s.json", folder, hash);
}

bool invite_save(const char *folder, const char *hash, const char *name, pt_role role,
                 int64_t expires_ms, const char *by, pt_error *error)
{
    if (!invite_hash_valid(hash))
        return fail(error, "an invite is named by 64 hex digits");
    char *invites = text_format("%s/invites", folder);
    char *path = invite_path(folder, hash);
    bool ok = invites ? os_make_dirs(invites, error) : fail_memory(error);
    if (ok)
        ok = json_file_write(path, format,
                             json_pack("{s:s*, s:s, s:s, s:I}", "by", by, "name", name, "role",
                                       role_name(role), "expires_ms", (json_int_t)expires_ms),
                             true, error);
    free(invites);
    free(path);
    return ok;
}

bool invite_remove(const char *folder, const char *hash, pt_error *error)
{
    if (!invite_hash_valid(hash))
        return true;
    char *path = invite_path(folder, hash);
    bool ok = path ? os_remove_file(path, error) : fail_memory(error);
    free(path);
    return ok;
}

json_t *invite_load(const char *folder, const char *hash, pt_error *error)
{
    char *path = invite_path(folder, hash);
    if (!path) {
        error_set(error, "out of memory");
        return NULL;
    }
    json_t *root = json_file_read(path, format, error);
    if (root && (!json_is_string(json_object_get(root, "name")) ||
                 !json_is_integer(json_object_get(root, "expires_ms")) ||
                 role_named(member_text(root, "role")) == PT_ROLE_DEFAULT)) {
        json_file_damaged(path, error);
        json_decref(root);
        root = NULL;
    }
    free(path);
    return root;
}
