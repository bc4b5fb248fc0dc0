/* `peertop invite`: generates the secret locally, and gives the session only its hash. */
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "app/xalloc.h"
#include "base/parse.h"
#include "base/text.h"
#include "cli/cmd/commands.h"
#include "cli/common/connect.h"
#include "cli/output/output.h"
#include "net/address.h"
#include "os/clock.h"
#include "os/fs.h"
#include "storage/invite.h"
#include "storage/json_file.h"
#include "storage/keys.h"
#include "storage/local_sessions.h"

typedef struct invite_options {
    int role;
    char *address, *expires, *state_dir;
    bool create;
    uint64_t seconds;
} invite_options;

static const option invite_flags[] = {
    {OPTION("role", OPTION_CHOICE, invite_options, role), .meta = "ROLE",
     .help = "viewer, moderator or owner", .choices = "viewer,moderator,owner"},
    {OPTION("address", OPTION_ADDRESS, invite_options, address), .meta = "HOST:PORT",
     .help = "the address that the new admin connects to; tcp://HOST:PORT for TCP",
     .check = address_check_admin},
    {OPTION("expires", OPTION_TEXT, invite_options, expires), .initial = "24h", .meta = "DURATION",
     .help = "how long it is valid; 30d at most"},
    {OPTION("state-dir", OPTION_PATH, invite_options, state_dir), .meta = "PATH",
     .help = "write to this session folder instead of connecting, as for a service"},
    {OPTION("create", OPTION_SWITCH, invite_options, create),
     .help = "with --state-dir: create the key of a session that has not run yet"},
    {0},
};

static bool read_flags(const invocation *call, invite_options *out, pt_error *error)
{
    if (!invocation_read(call, invite_flags, out, error))
        return false;
    if (!admin_name_check(call->args.items[0], error))
        return false;
    if (out->role < 0)
        return fail(error, "invite needs --role viewer, moderator or owner");
    if (out->create && !out->state_dir)
        return fail(error, "--create needs --state-dir");
    if (!parse_duration(out->expires, &out->seconds, error))
        return false;
    if (out->seconds == 0 || out->seconds > INVITE_LONGEST_SECONDS)
        return fail(error, "--expires must be 30d at most");
    if (sodium_init() < 0)
        return fail(error, "libsodium could not start");
    return true;
}

static exit_status send_to_session(const invocation *call, const invite_options *chosen,
                                   const char *hash, invite *invitation)
{
    cli_connection console;
    admin_command command = {0};
    char *line =
        xformat("invite %s %s %llu %s", call->args.items[0], role_name((pt_role)(chosen->role + 1)),
                (unsigned long long)chosen->seconds, hash);
    xcheck_ok(words_split(line, &command.line, NULL));
    exit_status status = cli_connection_prepare(&console, call);
    if (status == STATUS_DONE)
        status = one_shot_run(&console, &command, false);
    if (status == STATUS_DONE) {
        memcpy(invitation->key, client_session_key(console.client), KEY_SIZE);
        text_copy(invitation->session, sizeof invitation->session,
                  client_mirror(console.client)->session);
        text_copy(invitation->address, sizeof invitation->address, console.where.address);
    }
    cli_connection_end(&console);
    admin_command_free(&command);
    free(line);
    return status;
}

static bool name_is_taken(const char *folder, const char *name)
{
    char *path = xformat("%s/admins.json", folder);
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

static exit_status save_to_folder(const invocation *call, const invite_options *chosen,
                                  const char *hash, invite *invitation)
{
    const char *folder = chosen->state_dir;
    local_session found = {.address = "127.0.0.1:7783", .name = "session"};
    key_pair key;
    pt_error error;
    if (!local_check_owner(folder, &error))
        return report_error(STATUS_DENIED, &error);
    char *key_path = xformat("%s/session.key", folder);
    bool holds_session = os_exists(key_path);
    free(key_path);
    if (!chosen->create && !holds_session)
        return fail_with(
            STATUS_USAGE,
            "%s %s. Give the folder that has the session's session.key, or add --create for a "
            "session that has not run yet",
            folder, os_exists(folder) ? "holds no session" : "is not there");
    if (name_is_taken(folder, call->args.items[0]))
        return fail_with(STATUS_FAILED, "%s is already an admin; choose another name",
                         call->args.items[0]);
    if (!key_file_open(folder, "session.key", &key, &error) ||
        !invite_save(folder, hash, call->args.items[0], (pt_role)(chosen->role + 1),
                     os_wall_ms() + (int64_t)chosen->seconds * 1000, NULL, &error))
        return report_error(STATUS_FAILED, &error);
    if (*error.text)
        notify("warning: %s", error.text);
    if (!local_read(folder, &found))
        notify("no session has run in %s yet; the invite is for one started with that --state-dir",
               folder);
    memcpy(invitation->key, key.public_key, KEY_SIZE);
    sodium_memzero(&key, sizeof key);
    text_copy(invitation->session, sizeof invitation->session, found.name);
    text_copy(invitation->address, sizeof invitation->address, found.address);
    return STATUS_DONE;
}

static void print_invite(const invite_options *chosen, invite *invitation)
{
    buffer text = {0};
    if (chosen->address)
        text_copy(invitation->address, sizeof invitation->address, chosen->address);
    else if (strncmp(address_without_scheme(invitation->address), "127.", 4) == 0)
        notify("this invite connects to %s. For another machine, the session's --admin must be "
               "reachable, and the new admin must add --address HOST:PORT",
               invitation->address);
    invite_format(invitation, &text);
    puts(buffer_text(&text));
    buffer_free(&text);
}

static exit_status run_invite(const invocation *call)
{
    invite_options chosen;
    invite invitation = {0};
    char hash[INVITE_HASH_SIZE];
    pt_error error;
    exit_status status =
        read_flags(call, &chosen, &error) ? STATUS_DONE : report_error(STATUS_USAGE, &error);
    if (status == STATUS_DONE) {
        randombytes_buf(invitation.secret, sizeof invitation.secret);
        status = (chosen.state_dir ? save_to_folder : send_to_session)(
            call, &chosen, invite_hash(invitation.secret, hash), &invitation);
    }
    if (status == STATUS_DONE)
        print_invite(&chosen, &invitation);
    options_free(invite_flags, &chosen);
    return status;
}

const subcommand invite_command = {
    .name = "invite",
    .usage = "NAME",
    .help = "Print a single-use invite for a new admin",
    .more =
        "Anyone who has it can use it, so send it privately. The new admin runs \"peertop join\".",
    .least = 1,
    .most = 1,
    .options = {invite_flags, console_flags},
    .run = run_invite};
