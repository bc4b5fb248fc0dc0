/* Invites, the files of a session's folder, and the edit that `peertop join` makes to a profile. */
#include "fuzz/harness.h"

#include <sodium.h>
#include <stdio.h>

#include "agent/store.h"
#include "base/os.h"
#include "base/parse.h"
#include "profile/iniedit.h"
#include "profile/inifile.h"
#include "wire/invite.h"

#define HASH "0000000000000000000000000000000000000000000000000000000000000000"

enum { ADMINS, BANS, OPEN_INVITE, INVITE, PROFILE, KINDS };

static const char *const files[] = {"admins.json", "bans.json", "invites/" HASH ".json"};
static char *folder;

void fuzz_prepare(void)
{
    static const char *const samples[] = {
        "{\"format\": \"peertop admins\", \"version\": 1, \"admins\": [{\"name\": \"ana\", "
        "\"role\": "
        "\"owner\", \"key\": \"AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA\", \"added_ms\": 1}]}",
        "{\"format\": \"peertop bans\", \"version\": 1, \"last_id\": 2, \"bans\": [{\"id\": 2, "
        "\"address\": \"192.0.2.1\", \"expires_ms\": null}]}",
        "{\"format\": \"peertop invite\", \"version\": 1, \"name\": \"jun\", \"role\": \"viewer\", "
        "\"expires_ms\": 99999999999999}",
        NULL, "; mine\r\n[session s]\r\n  key = \"a;b\" # why\r\n[console]"};
    expect(sodium_init() >= 0);
    folder = must(text_format("%s/stored", getenv("HOME")));
    for (int kind = 0; kind < KINDS; kind++) {
        buffer input = {0};
        buffer_printf(&input, "%c%s", kind + KINDS, samples[kind] ? samples[kind] : "");
        if (kind == INVITE)
            invite_format(&(invite){.session = "s", .address = "127.0.0.1:7783"}, &input);
        seed_buffer(&input);
    }
}

/* Whatever the file holds, a session that refuses it leaves it as it was. */
static void try_file(int kind, bytes input)
{
    char *invites = must(text_format("%s/invites", folder));
    char *path = must(text_format("%s/%s", folder, files[kind]));
    expect(os_make_dirs(invites, NULL));
    FILE *out = must(fopen(path, "wb"));
    expect(fwrite(input.data, 1, input.size, out) == input.size && fclose(out) == 0);
    store opened;
    buffer after = {0};
    if (store_open(&opened, folder, false, NULL)) {
        json_decref(store_roll(&opened));
    } else {
        read_file(path, &after);
        expect(after.size == input.size &&
               memcmp(buffer_text(&after), input.data, input.size) == 0);
    }
    store_close(&opened);
    buffer_free(&after);
    remove(path);
    free(path);
    free(invites);
}

static void try_invite(bytes input)
{
    char *text = text_of(input);
    invite offer;
    if (invite_parse(text, &offer, NULL))
        expect(name_valid(offer.session, ".") && *offer.address);
    free(text);
}

static size_t count_entries(const ini_file *file)
{
    size_t count = 0;
    for (size_t i = 0; i < file->count; i++)
        count += file->sections[i].count;
    return count;
}

/* The edited file still reads, has the new value, and has lost no other key. */
static void try_edit(bytes input)
{
    ini_file before;
    ini_file after;
    buffer text = {0};
    if (input.size > 2000 ||
        !ini_read_text("p", (const char *)input.data, input.size, &before, NULL))
        return;
    buffer_append(&text, input.data, input.size);
    const char *value = input.size % 2 ? "plain" : "new ; value";
    expect(ini_edit(&text, "p", "session", "s", "key", value, NULL));
    expect(ini_read_text("p", buffer_text(&text), text.size, &after, NULL));
    expect(count_entries(&after) - count_entries(&before) <= 1);
    const ini_entry *entry = NULL;
    for (size_t i = 0; i < after.count; i++)
        if (name_equal(after.sections[i].kind, "session") &&
            strcmp(after.sections[i].name, "s") == 0)
            entry = ini_find(&after.sections[i], "key");
    expect(entry && strcmp(entry->value, value) == 0);
    ini_free(&before);
    ini_free(&after);
    buffer_free(&text);
}

void fuzz_one(bytes input)
{
    int kind = take_byte(&input) % KINDS;
    if (kind == INVITE)
        try_invite(input);
    else if (kind == PROFILE)
        try_edit(input);
    else
        try_file(kind, input);
}
