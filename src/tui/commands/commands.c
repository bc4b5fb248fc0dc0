#include "tui/commands/commands.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/parse.h"
#include "base/text.h"
#include "console/commands/command_line.h"
#include "console/commands/peer_match.h"
#include "console/text/format.h"
#include "tui/commands/local_commands.h"
#include "tui/dialogs/confirm.h"
#include "wire/usage.h"

static void complain(dashboard *self, const char *why)
{
    buffer text = {0};
    view_conceal(&text, self, &self->target, why);
    status_message_set(&self->message, TONE_BAD, "Not sent: %s", buffer_text(&text));
    buffer_free(&text);
}

/* Until these tables are here, nothing says which commands need confirming, or whom they hit. */
static bool check_link(const dashboard *self, pt_error *error)
{
    unsigned needed =
        TABLE_BIT(TABLE_COMMANDS) | TABLE_BIT(TABLE_SETTINGS) | TABLE_BIT(TABLE_PEERS);
    if (!self->client)
        return fail(error, "this is a replay, so commands are off");
    if (self->settings->readonly)
        return fail(error, "this console is read-only, so commands are off");
    if (client_state_of(self->client) != CLIENT_LIVE)
        return fail(error, "%s", client_trouble(self->client));
    return (client_model(self->client)->synced & needed) == needed ||
           fail(error, "the session's roster is still arriving; try again in a moment");
}

static bool check_role(const session_mirror *live, const char *what, pt_role needed,
                       pt_error *error)
{
    return live->role >= needed || fail(error, "%s needs the %s role, and you are a %s", what,
                                        role_name(needed), role_name(live->role));
}

static bool check_setting(const session_mirror *live, const char *name, pt_error *error)
{
    const setting_def *setting = mirror_find_setting(live, name);
    if (!setting)
        return fail(error, "this session has no setting \"%s\"", name);
    if (setting->read_only)
        return fail(error, "%s is read-only: %s", name, setting->read_only);
    return check_role(live, name, setting->role, error);
}

bool commands_may_set(dashboard *self, const char *setting)
{
    pt_error error;
    bool ok =
        check_link(self, &error) && check_setting(client_model(self->client), setting, &error);
    if (!ok)
        complain(self, error.text);
    return ok;
}

/* Says why a PEER argument does not name exactly one peer. */
static bool fail_to_name(const session_mirror *live, const char *argument, pt_error *error)
{
    peer_ref wanted = peer_ref_in(live, argument);
    buffer names = {0};
    for (const mirror_peer *peer = id_map_first(&live->peers); peer; peer = id_map_next(peer)) {
        if (names.size < sizeof error->text &&
            peer_ref_matches(&wanted, peer->entry.id, peer->name)) {
            buffer_separate(&names, " or ");
            view_name_peer(&names, live, peer->entry.id);
        }
    }
    if (names.size)
        error_set(error, "\"%s\" could be %s; write id:NUMBER", argument, buffer_text(&names));
    else
        error_set(error, "no peer in the session is \"%s\"", argument);
    buffer_free(&names);
    return false;
}

/* The admin is asked only about what could really happen, and to someone with a name. */
static bool check_destructive(const session_mirror *live, const command_def *command,
                              const admin_command *wanted, const mirror_peer *peer, pt_error *error)
{
    command_usage usage = usage_of(command->usage);
    if (command->unavailable)
        return fail(error, "%s is not available: %s", command->name, command->unavailable);
    if (!check_role(live, command->name, command->role, error))
        return false;
    if (wanted->line.count == 1)
        return usage.least == 0 || fail(error, "usage: %s %s", command->name, command->usage);
    if (name_equal(command->name, "ban") && find_leaver(live, wanted->line.items[1]))
        return true;
    if (peer || !usage.takes_peer)
        return true;
    return fail_to_name(live, wanted->line.items[1], error);
}

static void describe(buffer *out, const session_mirror *live, const admin_command *wanted,
                     const mirror_peer *peer)
{
    buffer_puts(out, wanted->line.items[0]);
    for (size_t i = 1; i < (peer ? 2 : wanted->line.count); i++) {
        buffer_puts(out, " ");
        if (peer)
            view_name_peer(out, live, peer->entry.id);
        else
            words_append_quoted(out, wanted->line.items[i]);
    }
}

static bool submit(dashboard *self, admin_command *wanted, bool quoted, pt_error *error)
{
    const session_mirror *live = client_model(self->client);
    /* The session cannot see this once the name has become an id. */
    if (!quoted && !check_name_ends(live, &wanted->line, error))
        return false;
    const command_def *command = mirror_find_command(live, wanted->line.items[0]);
    const mirror_peer *peer = admin_command_pin(wanted, live);
    bool destructive = command && command->destructive;
    buffer label = {0};
    if (destructive && !check_destructive(live, command, wanted, peer, error))
        return false;
    describe(&label, live, wanted, peer);
    if (destructive)
        confirm_open(self, wanted, command, peer, buffer_text(&label));
    else
        commands_send(self, wanted, buffer_text(&label));
    buffer_free(&label);
    return true;
}

static bool show_setting(dashboard *self, const char *name, pt_error *error)
{
    const setting_def *setting = mirror_find_setting(dashboard_live(self), name);
    buffer value = {0};
    if (dashboard_client_state(self) != CLIENT_LIVE)
        return fail(error, "%s", client_trouble(self->client));
    if (!setting)
        return fail(error, "this session has no setting \"%s\"", name);
    format_setting(&value, setting);
    status_message_set(&self->message, TONE_TEXT, "%s is %s", setting->field.name,
                       buffer_text(&value));
    buffer_free(&value);
    return true;
}

/* The peer that the selected row is about, if that peer is in the live session. Otherwise 0. */
static pt_id selected_peer(const dashboard *self, pt_error *error)
{
    const view_state *rows = dashboard_view(self);
    const session_mirror *shown = dashboard_shown(self);
    const session_mirror *live = dashboard_live(self);
    pt_id peer = dashboard_chosen_peer(self);
    buffer name = {0};
    if (peer && rows->incarnation == live->incarnation && mirror_find_peer(live, peer))
        return peer;
    view_name_peer(&name, shown, peer);
    if (peer)
        error_set(error, "%s has left", buffer_text(&name));
    else
        error_set(error, "no peer is selected");
    buffer_free(&name);
    return 0;
}

static void run_words(dashboard *self, const command_line *typed)
{
    admin_command wanted = {0};
    pt_error error;
    bool ok = admin_command_build(self->settings, &typed->parts, selected_peer(self, NULL), &wanted,
                                  &error);
    wanted.force |= typed->force;
    if (ok && admin_command_shown_setting(&wanted))
        ok = show_setting(self, admin_command_shown_setting(&wanted), &error);
    else if (ok)
        ok = check_link(self, &error) && submit(self, &wanted, typed->quoted, &error);
    if (!ok)
        complain(self, error.text);
    admin_command_free(&wanted);
}

static bool split(const dashboard *self, const char *line, command_line *out, pt_error *error)
{
    bool plain = command_line_split_words(line, out, error);
    if (out->parts.count == 0 || own_command_find(out->parts.items[0]))
        return plain;
    words_free(&out->parts);
    return command_line_split(line, self->settings, dashboard_live(self), selected_peer(self, NULL),
                              out, error);
}

void commands_run_line(dashboard *self, const char *line)
{
    command_line typed;
    pt_error error;
    bool ok = split(self, line, &typed, &error);
    const own_command *own = typed.parts.count > 0 ? own_command_find(typed.parts.items[0]) : NULL;
    if (!ok)
        complain(self, error.text);
    else if (own)
        own_command_run(self, own, &typed.parts, typed.force);
    else if (typed.parts.count > 0)
        run_words(self, &typed);
    words_free(&typed.parts);
}

void commands_run_macro(dashboard *self, const profile_macro *macro)
{
    char name[PT_MAX_NAME + 1];
    text_copy(name, sizeof name, macro->name);
    run_words(self, &(command_line){.parts = {.items = (char *[]){name}, .count = 1}});
}

void commands_run_on_selected(dashboard *self, const char *command)
{
    char line[2 * PT_MAX_NAME];
    pt_error error;
    pt_id peer = check_link(self, &error) ? selected_peer(self, &error) : 0;
    snprintf(line, sizeof line, "%s id:%" PRIu64, command, peer);
    if (peer)
        commands_run_line(self, line);
    else
        complain(self, error.text);
}

void commands_send(dashboard *self, const admin_command *wanted, const char *label)
{
    pt_error error;
    uint64_t number = client_run(self->client, wanted, &error);
    if (!number) {
        complain(self, error.text);
        return;
    }
    sent_command *sent = &self->sent[self->sent_count++ % COMMANDS_REMEMBERED];
    sent->number = number;
    const char *when = self->past ? ", in the present" : "";
    size_t size = text_copy(sent->label, sizeof sent->label - strlen(when), label);
    text_copy(sent->label + size, sizeof sent->label - size, when);
    status_message_set(&self->message, TONE_WARNING, "%s: waiting for the session...", sent->label);
}

void commands_on_report(void *user, const client_report *report)
{
    dashboard *self = user;
    const char *label = "an earlier command";
    buffer text = {0};
    for (size_t i = 0; i < COMMANDS_REMEMBERED; i++)
        if (self->sent[i].number == report->request)
            label = self->sent[i].label;
    bool open_ended = report->result == OUTCOME_SENT || report->result == OUTCOME_UNKNOWN;
    tone style = report->result == OUTCOME_DONE ? TONE_GOOD : open_ended ? TONE_WARNING : TONE_BAD;
    view_conceal(&text, self, &self->target, report->text);
    if (report->ended)
        status_message_set(&self->message, style, "%s: %s%s%s", label, outcome_name(report->result),
                           text.size ? ": " : "", buffer_text(&text));
    else
        status_message_set(&self->message, TONE_WARNING, "%s: %s...", label, buffer_text(&text));
    self->changed = true;
    buffer_free(&text);
}
