/* `peertop invite`: makes the secret here, and gives the session only its hash. */
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "app/xalloc.h"
#include "base/parse.h"
#include "base/text.h"
#include "cli/cmd/commands.h"
#include "cli/common/one_shot.h"
#include "cli/output/output.h"
#include "net/address.h"
#include "os/clock.h"
#include "os/fs.h"
#include "storage/invite.h"
#include "storage/json_file.h"
#include "storage/keys.h"
#include "storage/local_sessions.h"

typedef struct terms {
    int role;
    char *address, *expires, *state_dir;
    bool create;
    uint64_t seconds;
} terms;

static const option invite_flags[] = {
    {"role", OPTION_CHOICE, offsetof(terms, role), NULL, "ROLE", "viewer, moderator or owner",
     .choices = "viewer,moderator,owner"},
    {"address", OPTION_ADDRESS, offsetof(terms, address), NULL, "HOST:PORT",
     .help = "the address that the guest will dial; tcp://HOST:PORT for TCP",
     .check = address_check_admin},
    {"expires", OPTION_TEXT, offsetof(terms, expires), "24h", "DURATION", .help = "30d at most"},
    {"state-dir", OPTION_PATH, offsetof(terms, state_dir), NULL, "PATH",
     .help = "with no link: the folder of a session that runs as a service"},
    {"create", OPTION_SWITCH, offsetof(terms, create),
     .help = "with --state-dir: make the key of a session that has not run yet"},
    {0},
};

static bool read_terms(const invocation *call, terms *out, pt_error *error)
{
    return options_init(invite_flags, out, error) &&
           invocation_apply(call, invite_flags, out, error) &&
           admin_name_check(call->args.items[0], error) &&
           (out->role >= 0 || fail(error, "invite needs --role viewer, moderator or owner")) &&
           (!out->create || out->state_dir || fail(error, "--create needs --state-dir")) &&
           parse_duration(out->expires, &out->seconds, error) &&
           ((out->seconds && out->seconds <= INVITE_LONGEST_SECONDS) ||
            fail(error, "--expires must be 30d at most")) &&
           (sodium_init() >= 0 || fail(error, "libsodium could not start"));
}

static exit_status over_link(const invocation *call, const terms *asked, const char *hash,
                             invite *offer)
{
    one_shot self = {0};
    char *line = xcheck(text_format("invite %s %s %llu %s", call->args.items[0],
                                    role_name((pt_role)(asked->role + 1)),
                                    (unsigned long long)asked->seconds, hash));
    if (!words_split(line, &self.wanted.line, NULL))
        out_of_memory();
    exit_status status = cli_connection_prepare(&self.visit, call);
    if (status == STATUS_DONE)
        status = one_shot_run(&self);
    if (status == STATUS_DONE) {
        memcpy(offer->key, client_session_key(self.visit.link), KEY_SIZE);
        text_copy(offer->session, sizeof offer->session, client_model(self.visit.link)->session);
        text_copy(offer->address, sizeof offer->address, self.visit.where.address);
    }
    one_shot_end(&self);
    free(line);
    return status;
}

static bool name_is_taken(const char *folder, const char *name)
{
    char *path = xcheck(text_format("%s/admins.json", folder));
    json_t *root = json_file_read(path, "peertop admins", NULL);
    json_t *admins = json_object_get(root, "admins");
    bool taken = false;
    for (size_t i = 0; i < json_array_size(admins); i++) {
        const char *own = json_string_value(json_object_get(json_array_get(admins, i), "name"));
        taken |= own && name_equal(own, name);
    }
    json_decref(root);
    free(path);
    return taken;
}

static bool holds_session(const char *folder)
{
    char *path = xcheck(text_format("%s/session.key", folder));
    bool found = os_exists(path);
    free(path);
    return found;
}

static exit_status into_folder(const invocation *call, const terms *asked, const char *hash,
                               invite *offer)
{
    const char *folder = asked->state_dir;
    local_session found = {.address = "127.0.0.1:7783", .name = "session"};
    key_pair key;
    pt_error error;
    if (!local_check_owner(folder, &error))
        return complain(STATUS_DENIED, &error);
    if (!asked->create && !holds_session(folder)) {
        notify("%s %s. Give the folder that has the session's session.key, or add --create for a "
               "session that has not run yet",
               folder, os_exists(folder) ? "holds no session" : "is not there");
        return STATUS_USAGE;
    }
    if (name_is_taken(folder, call->args.items[0])) {
        notify("%s is already an admin; choose another name", call->args.items[0]);
        return STATUS_FAILED;
    }
    if (!key_file_open(folder, "session.key", &key, &error) ||
        !invite_save(folder, hash, call->args.items[0], (pt_role)(asked->role + 1),
                     os_wall_ms() + (int64_t)asked->seconds * 1000, NULL, &error))
        return complain(STATUS_FAILED, &error);
    if (*error.text)
        notify("warning: %s", error.text);
    if (!local_read(folder, &found))
        notify("no session has run in %s yet; the invite is for one started with that --state-dir",
               folder);
    memcpy(offer->key, key.public_key, KEY_SIZE);
    sodium_memzero(&key, sizeof key);
    text_copy(offer->session, sizeof offer->session, found.name);
    text_copy(offer->address, sizeof offer->address, found.address);
    return STATUS_DONE;
}

static void hand_over(const terms *asked, invite *offer)
{
    buffer text = {0};
    if (asked->address)
        text_copy(offer->address, sizeof offer->address, asked->address);
    else if (strncmp(address_without_scheme(offer->address), "127.", 4) == 0)
        notify("this invite dials %s. For another machine, the session's --admin must be "
               "reachable, and "
               "the guest must add --address HOST:PORT",
               offer->address);
    invite_format(offer, &text);
    puts(buffer_text(&text));
    buffer_free(&text);
}

static exit_status run_invite(const invocation *call)
{
    terms asked;
    invite offer = {0};
    char hash[INVITE_HASH_SIZE];
    pt_error error;
    exit_status status =
        read_terms(call, &asked, &error) ? STATUS_DONE : complain(STATUS_USAGE, &error);
    if (status == STATUS_DONE) {
        randombytes_buf(offer.secret, sizeof offer.secret);
        status = (asked.state_dir ? into_folder : over_link)(
            call, &asked, invite_hash(offer.secret, hash), &offer);
    }
    if (status == STATUS_DONE)
        hand_over(&asked, &offer);
    options_free(invite_flags, &asked);
    return status;
}

const subcommand invite_command = {
    .name = "invite",
    .usage = "NAME",
    .help = "Print a single-use invite for a new admin",
    .more = "Whoever has it can use it, so send it privately. The guest runs \"peertop join\".",
    .least = 1,
    .most = 1,
    .options = {invite_flags, console_flags},
    .run = run_invite};
