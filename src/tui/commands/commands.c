#include "tui/commands/commands.h"

#include <inttypes.h>
#include <string.h>

#include "base/parse.h"
#include "console/batch/batch_line.h"
#include "console/batch/targets.h"
#include "console/commands/command_line.h"
#include "console/commands/peer_match.h"
#include "tui/commands/checks.h"
#include "tui/commands/local_commands.h"
#include "tui/commands/marks.h"
#include "tui/commands/sending.h"
#include "tui/state/display.h"
#include "wire/usage.h"

bool commands_may_set(dashboard *self, const char *setting)
{
    pt_error error;
    if (check_can_send(self, &error) && check_setting(dashboard_live(self), setting, &error))
        return true;
    report_not_sent(self, error.text);
    return false;
}

static void format_command(buffer *out, const session_mirror *live, const admin_command *wanted,
                           const mirror_peer *peer)
{
    buffer_puts(out, wanted->line.items[0]);
    if (peer)
        buffer_printf(out, " %s", display_peer(live, peer->entry.id).text);
    for (size_t i = 1; !peer && i < wanted->line.count; i++) {
        buffer_puts(out, " ");
        words_append_quoted(out, wanted->line.items[i]);
    }
}

static void offer_reason(const command_def *command, const words *line, pending_command *pending)
{
    command_usage usage = usage_of(command->usage);
    const char *last = command->usage ? strrchr(command->usage, '[') : NULL;
    pending->asks_reason = line->count == 2 && usage.takes_reason;
    pending->takes_reason = pending->asks_reason || (last && strstr(last, "[REASON") &&
                                                     line->count == usage.most && line->count > 1);
}

static bool add_marked(const dashboard *self, batch *made, pt_error *error)
{
    const session_mirror *live = dashboard_live(self);
    for (const mirror_peer *peer = id_map_first(&live->peers); peer; peer = id_map_next(peer))
        if (id_map_find(&self->marks, peer->entry.id))
            batch_add(made, live, peer);
    if (made->count == 0)
        return fail(error, "no peer is marked");
    return true;
}

static bool add_matching(const dashboard *self, batch *made, const char *text, pt_error *error)
{
    cell_source at = {.session = dashboard_live(self), .hide_addresses = self->hide_addresses};
    filter *only = batch_filter_parse(text, error);
    bool lacks_records =
        filter_needs_records(only) && !(at.session->synced & TABLE_BIT(TABLE_RECORDS));
    bool ok = only && !lacks_records && batch_add_matching(made, only, at, error);
    filter_free(only);
    if (lacks_records)
        return fail(error, "the session's records are still arriving; try again in a moment");
    if (ok && made->count == 0)
        return fail(error, "no peer matches the filter");
    return ok;
}

/* Fixes the targets: those that match `filter_text`, or with NULL the marked ones. */
static bool submit_batch(dashboard *self, admin_command *wanted, const char *filter_text,
                         pending_command *pending, pt_error *error)
{
    const session_mirror *live = dashboard_live(self);
    const command_def *command = mirror_find_command(live, wanted->line.items[0]);
    if (!check_can_send(self, error))
        return false;
    if (self->batch_running)
        return fail(error, "the last command for many peers is still running; see :results");
    if (!command)
        return fail(error, "this session has no command \"%s\"", wanted->line.items[0]);
    if (!check_available(live, command, error))
        return false;
    if (wanted->line.count <= usage_of(command->usage).least)
        return fail(error, "usage: %s %s", command->name, command->usage);
    batch *made = batch_create(wanted, live);
    buffer label = {0};
    bool ok =
        filter_text ? add_matching(self, made, filter_text, error) : add_marked(self, made, error);
    if (ok && batch_size(made) == 0) {
        batch_append_target(&label, &made->targets[0]);
        ok = fail(error, "%s is left out, as %s, and nobody else remains", text_from(&label).text,
                  made->targets[0].text);
    }
    if (!ok) {
        batch_free(made);
        return false;
    }
    batch_append_label(&label, made);
    *pending = (pending_command){.label = xcheck(buffer_take(&label)), .batch = made};
    offer_reason(command, &made->command.line, pending);
    return true;
}

/* Sends the command, or moves it into `pending` if it is destructive. */
static bool submit(dashboard *self, admin_command *wanted, bool quoted, pending_command *pending,
                   pt_error *error)
{
    const session_mirror *live = dashboard_live(self);
    if (!check_can_send(self, error))
        return false;
    /* Checked here because the session receives only an id, not the name as it was typed. */
    if (!quoted && !check_peer_unambiguous(live, &wanted->line, error))
        return false;
    const command_def *command = mirror_find_command(live, wanted->line.items[0]);
    const mirror_peer *peer = admin_command_pin(wanted, live);
    bool destructive = command && command->destructive;
    buffer label = {0};
    if (destructive && !check_destructive(live, command, wanted, peer, error))
        return false;
    format_command(&label, live, wanted, peer);
    if (destructive) {
        *pending = (pending_command){.label = xcheck(buffer_take(&label)),
                                     .command = *wanted,
                                     .peer = peer ? peer->entry.id : 0,
                                     .is_host = peer && peer->host};
        if (peer || name_equal(command->name, "ban"))
            offer_reason(command, &wanted->line, pending);
        *wanted = (admin_command){0};
    } else {
        commands_send(self, wanted, buffer_text(&label));
    }
    buffer_free(&label);
    return true;
}

static bool show_setting(dashboard *self, const char *name, pt_error *error)
{
    const setting_def *setting = mirror_find_setting(dashboard_live(self), name);
    buffer value = {0};
    if (dashboard_client_state(self) != CLIENT_LIVE)
        return fail(error, "%s", client_trouble(self->client));
    if (!format_setting_named(&value, dashboard_live(self), name))
        return fail(error, "this session has no setting \"%s\"", name);
    dashboard_message(self, TONE_TEXT, "%s is %s", setting ? setting->field.name : name,
                      text_from(&value).text);
    return true;
}

/* The peer that the selected row is about, if that peer is in the live session. Otherwise 0. */
static pt_id selected_peer(const dashboard *self, pt_error *error)
{
    const session_mirror *live = dashboard_live(self);
    pt_id peer = dashboard_selected_peer(self);
    bool is_live_id = self->showing == SHOWING_PLAYER || /* a card is never of an earlier run */
                      dashboard_view(self)->incarnation == live->incarnation;
    if (peer && is_live_id && mirror_find_peer(live, peer))
        return peer;
    if (peer)
        error_set(error, "%s has left", display_peer(dashboard_shown(self), peer).text);
    else if (player_screen_selected(self))
        error_set(error, "that player is not online");
    else
        error_set(error, "no peer is selected");
    return 0;
}

/* The value of a macro's $peer. */
static pt_id macro_peer(const dashboard *self)
{
    return marks_apply(self) ? BATCH_PEER_ID : selected_peer(self, NULL);
}

/* `selected` is for a macro, and `filter_text` for submit_batch(). */
static pending_command run_words(dashboard *self, const command_line *typed, pt_id selected,
                                 const char *filter_text)
{
    pending_command pending = {0};
    admin_command wanted = {0};
    pt_error error;
    bool ok = admin_command_build(self->settings, &typed->parts, selected, &wanted, &error);
    wanted.force |= typed->force;
    if (ok && admin_command_shown_setting(&wanted))
        ok = show_setting(self, admin_command_shown_setting(&wanted), &error);
    else if (ok && batch_has_peer(&wanted))
        ok = submit_batch(self, &wanted, filter_text, &pending, &error);
    else if (ok)
        ok = submit(self, &wanted, typed->quoted, &pending, &error);
    if (!ok)
        report_not_sent(self, error.text);
    admin_command_free(&wanted);
    return pending;
}

/* A local command is split into plain words. Others may end in free text, such as a reason. */
static bool split(const dashboard *self, const char *line, command_line *out, pt_error *error)
{
    bool plain = command_line_split(line, NULL, NULL, 0, out, error);
    if (out->parts.count == 0 || local_command_find(self, out->parts.items[0]))
        return plain;
    words_free(&out->parts);
    return command_line_split(line, self->settings, dashboard_live(self), macro_peer(self), out,
                              error);
}

static pending_command run_batch_line(dashboard *self, const char *line)
{
    pending_command pending = {0};
    command_line typed;
    char *filter_text;
    pt_error error;
    if (batch_line_split(self->settings, dashboard_live(self), line, &typed, &filter_text, &error))
        pending = run_words(self, &typed, 0, filter_text);
    else
        report_not_sent(self, error.text);
    words_free(&typed.parts);
    free(filter_text);
    return pending;
}

pending_command commands_run_line(dashboard *self, const char *line)
{
    pending_command pending = {0};
    command_line typed;
    pt_error error;
    bool ok = split(self, line, &typed, &error);
    const local_command *local =
        typed.parts.count > 0 ? local_command_find(self, typed.parts.items[0]) : NULL;
    if (!local && typed.parts.count > 0 &&
        batch_line_is(self->settings, dashboard_live(self), line))
        pending = run_batch_line(self, line);
    else if (local && local->run_text)
        local_command_run_text(self, local, line);
    else if (!ok)
        report_not_sent(self, error.text);
    else if (local)
        local_command_run(self, local, &typed.parts, typed.force);
    else if (typed.parts.count > 0)
        pending = run_words(self, &typed, macro_peer(self), NULL);
    words_free(&typed.parts);
    return pending;
}

pending_command commands_run_macro(dashboard *self, const profile_macro *macro)
{
    char name[PT_MAX_NAME + 1];
    text_copy(name, sizeof name, macro->name);
    return run_words(self, &(command_line){.parts = {.items = (char *[]){name}, .count = 1}},
                     macro_peer(self), NULL);
}

pending_command commands_run_on_selected(dashboard *self, const char *command)
{
    pt_error error;
    if (marks_apply(self))
        return commands_run_line(self, text_printf("%s " MARKED_FLAG, command).text);
    pt_id peer = check_can_send(self, &error) ? selected_peer(self, &error) : 0;
    if (peer)
        return commands_run_line(self, text_printf("%s id:%" PRIu64, command, peer).text);
    report_not_sent(self, error.text);
    return (pending_command){0};
}
