#include "session/server/accounts/accounts.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "storage/json_file.h"

/* json_file_read() accepts at most 16 MiB. */
enum { MAX_FILE_BYTES = 15 << 20, ENTRY_OVERHEAD = 2 * ACCOUNT_NAME_SIZE + 24 };

/* An upper bound, since this indent is deeper than the file's. */
static size_t size_in_file(const json_t *entry)
{
    return json_dumpb(entry, NULL, 0, JSON_INDENT(6)) + ENTRY_OVERHEAD;
}

account *accounts_find(const account_table *table, const char *key)
{
    account *found;
    HASH_FIND_STR(table->by_key, key, found);
    return found;
}

bool accounts_key(const account_table *table, const char *name, char key[ACCOUNT_KEY_SIZE],
                  pt_error *error)
{
    char spelling[ACCOUNT_KEY_SIZE];
    if (!account_name_fold(name, key, error))
        return false;
    account_name_spelling(name, spelling);
    if (accounts_find(table, spelling))
        memcpy(key, spelling, sizeof spelling);
    return true;
}

/* False if the name is invalid, or an account has exactly this spelling. */
static bool choose_key(const account_table *table, const char *name, char key[ACCOUNT_KEY_SIZE])
{
    char taken[ACCOUNT_KEY_SIZE];
    if (!accounts_key(table, name, key, NULL))
        return false;
    const account *older = accounts_find(table, key);
    if (!older)
        return true;
    account_name_spelling(name, key);
    account_name_spelling(older->name, taken);
    return strcmp(key, taken) != 0;
}

/* NULL if memory runs out, or the name is invalid or taken. */
static account *insert(account_table *table, const char *name, const char *hash,
                       const char *last_origin)
{
    account *added = calloc(1, sizeof *added);
    if (added && choose_key(table, name, added->key)) {
        text_copy(added->name, sizeof added->name, name);
        text_copy(added->hash, sizeof added->hash, hash);
        text_copy(added->limits.last_origin, sizeof added->limits.last_origin, last_origin);
        HASH_ADD_STR(table->by_key, key, added);
        if (HASH_ADDED(added))
            return added;
    }
    free(added);
    return NULL;
}

static void release(account_table *table, account *removed)
{
    HASH_DEL(table->by_key, removed);
    table->size -= removed->size;
    json_decref(removed->record);
    free(removed);
}

static bool load(account_table *table, const char *name, json_t *entry, pt_error *error)
{
    char key[ACCOUNT_KEY_SIZE];
    const char *hash = member_text(entry, "hash");
    const json_t *address = json_object_get(entry, "address");
    json_t *record = json_object_get(entry, "record");
    if ((address && !json_is_string(address)) || !password_hash_is_valid(hash) ||
        (record && !json_is_object(record)) || !choose_key(table, name, key))
        return json_file_damaged(table->file.path, error);
    account *loaded = insert(table, name, hash, member_text(entry, "address"));
    if (!loaded)
        return fail_memory(error);
    loaded->record = json_incref(record);
    loaded->size = size_in_file(entry);
    table->size += loaded->size;
    return true;
}

bool accounts_open(account_table *table, const char *folder, pt_error *error)
{
    const char *name;
    json_t *entry;
    if (!account_file_open(&table->file, folder, error))
        return false;
    json_t *entries = json_deep_copy(table->file.entries); /* share nothing with the writer */
    bool ok = entries ? true : fail_memory(error);
    json_object_foreach (entries, name, entry) {
        if (ok && !load(table, name, entry, error))
            ok = fail_in(error, "the account \"%.63s\": ", name);
    }
    json_decref(entries);
    return ok;
}

bool accounts_close(account_table *table, pt_error *error)
{
    account *each = table->by_key;
    bool saved = account_file_close(&table->file, error);
    HASH_CLEAR(hh, table->by_key);
    for (account *next; each; each = next) {
        next = each->hh.next;
        json_decref(each->record);
        free(each);
    }
    *table = (account_table){0};
    return saved;
}

bool accounts_save(account_table *table, account *changed, pt_error *error)
{
    json_t *record = json_deep_copy(changed->record); /* share nothing with the writer */
    if (changed->record && !record)
        return fail_memory(error);
    json_t *entry = json_pack("{s:s, s:s, s:o*}", "hash", changed->hash, "address",
                              changed->limits.last_origin, "record", record);
    size_t size = size_in_file(entry);
    if (size > changed->size && table->size - changed->size + size > MAX_FILE_BYTES) {
        json_decref(entry);
        return fail(error, "the accounts have reached their limit of %d MiB", MAX_FILE_BYTES >> 20);
    }
    if (json_object_set_new(table->file.changes, changed->name, entry) != 0)
        return fail_memory(error);
    table->size = table->size - changed->size + size;
    changed->size = size;
    return true;
}

bool accounts_add(account_table *table, const char *name, const char *hash, const char *last_origin,
                  pt_error *error)
{
    account *added = insert(table, name, hash, last_origin);
    if (!added)
        return fail_memory(error);
    if (accounts_save(table, added, error))
        return true;
    release(table, added);
    return false;
}

void accounts_remove(account_table *table, account *removed)
{
    json_object_set_new(table->file.changes, removed->name, json_null());
    release(table, removed);
}
