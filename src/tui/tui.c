#include "tui/tui.h"

#include <sodium.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "storage/keys.h"
#include "tui/commands/batch_run.h"
#include "tui/commands/marks.h"
#include "tui/commands/sending.h"
#include "tui/key_table.h"
#include "tui/main_loop.h"
#include "tui/term/theme_file.h"
#include "tui/views/views.h"

#define VIEW_STATE(definition, view_name, ...) {.view = &(definition), .name = (view_name)},

static bool apply_profile(dashboard *dash, pt_error *error)
{
    for (size_t i = 0; i < dash->view_count; i++)
        if (!view_state_init(&dash->views[i], dash->settings, error))
            return false;
    return keymap_load(dash->settings, key_actions, &dash->keys, error);
}

static void free_dashboard(dashboard *dash)
{
    dashboard_set_modal(dash, NULL);
    pins_clear(&dash->pinned);
    batch_free(dash->batch);
    finding_reset(&dash->find);
    playback_free(dash);
    fleet_close(dash->fleet);
    words unposted = webhooks_close(&dash->posts, WEBHOOKS_EXIT_WAIT_MS);
    for (size_t i = 0; i < unposted.count; i++)
        fprintf(stderr, "peertop: %s\n", unposted.items[i]);
    words_free(&unposted);
    for (size_t i = 0; i < dash->view_count; i++)
        view_state_free(&dash->views[i]);
    free(dash->clickables);
    keymap_free(&dash->keys);
    editor_free(&dash->command_line);
    editor_free(&dash->filter_line);
    dashboard_clear_message(dash);
    theming_free(&dash->theme);
    reloading_free(&dash->reload);
    sodium_memzero(&dash->user_key, sizeof dash->user_key);
}

static exit_status run_connected(dashboard *dash, pt_error *error)
{
    const profile *settings = dash->settings;
    client_config config = {.tables = ALL_TABLES,
                            .refresh_ms = (uint32_t)settings->refresh_ms,
                            .readonly = dash->reload.initial->readonly,
                            .key = &dash->user_key,
                            .interactive = true,
                            .report = commands_on_report,
                            .user = dash};
    dash->client = client_open(&dash->target, &config, error);
    if (!dash->client)
        return STATUS_FAILED;
    dash->alerts = alerts_create(
        (alerts_config){.where = &dash->target, .connection = dash->client, .posts = &dash->posts});
    xcheck_ok(mirror_start_journal(client_mirror(dash->client)));
    playback_connect(dash);
    exit_status status = main_loop_run(dash, error);
    finding_reset(&dash->find);
    marks_free(dash);
    if (!batch_run_disconnect(dash, status == STATUS_DONE ? error : NULL) &&
        status == STATUS_DONE && !dash->next_target)
        status = STATUS_UNREACHABLE;
    pt_id next_row = 0;
    if (status == STATUS_DONE && dash->next_target) {
        dash->target = *dash->next_target;
        next_row = fleet_add(dash->fleet, &dash->target);
    }
    playback_disconnect(dash, next_row);
    dash->current_fleet_row = next_row;
    alerts_destroy(dash->alerts);
    client_close(dash->client);
    return status;
}

/* Connects to the target, and then to each session that the user picks in the Sessions view. */
static exit_status run_sessions(dashboard *dash, pt_error *error)
{
    exit_status status;
    while ((status = run_connected(dash, error)) == STATUS_DONE && dash->next_target) {
        dash->next_target = NULL;
        fleet_mute(dash->fleet, dash->current_fleet_row);
        pins_clear(&dash->pinned);
        memset(dash->sent, 0, sizeof dash->sent);
        dashboard_clear_message(dash);
        dash->changed = true;
    }
    return status;
}

/* `file` is NULL for a live session. */
static exit_status run_on_terminal(dashboard *dash, const recording *file, int64_t time_ms,
                                   pt_error *error)
{
    theme colors;
    if (!apply_profile(dash, error))
        return STATUS_USAGE;
    if (!theming_start(&dash->theme, dash->settings, &colors, error))
        return STATUS_USAGE;
    if (!file && !user_key_open(&dash->user_key, error))
        return STATUS_FAILED;
    dash->screen = terminal_open(&colors, dash->settings->mouse, error);
    if (!dash->screen)
        return STATUS_USAGE;
    playback_start(dash, file);
    if (file)
        playback_goto(dash, time_ms);
    exit_status status = file ? main_loop_run(dash, error) : run_sessions(dash, error);
    terminal_close(dash->screen);
    bool saved = saving_finish(&dash->saves, status == STATUS_DONE ? error : NULL);
    saved &= layout_saving_finish(&dash->layout_save, status == STATUS_DONE ? error : NULL);
    return status == STATUS_DONE && !saved ? STATUS_FAILED : status;
}

static exit_status run(const profile *settings, const target *where, const recording *file,
                       int64_t time_ms, pt_error *error)
{
    view_state views[] = {VIEW_TABLE(VIEW_STATE)};
    dashboard dash = {.target = *where,
                      .hide_addresses = settings->hide_addresses,
                      .changed = true,
                      .views = views,
                      .view_count = COUNT(views)};
    reloading_start(&dash, settings);
    exit_status status = run_on_terminal(&dash, file, time_ms, error);
    free_dashboard(&dash);
    return status;
}

exit_status tui_run(const profile *settings, const target *where, pt_error *error)
{
    return run(settings, where, NULL, 0, error);
}

exit_status tui_replay(const profile *settings, const recording *file, const char *path,
                       int64_t time_ms, pt_error *error)
{
    target nowhere = {.settings = settings};
    text_copy(nowhere.name, sizeof nowhere.name, path);
    return run(settings, &nowhere, file, time_ms, error);
}

bool tui_check_profile(const profile *settings, buffer *canonical, pt_error *error)
{
    keymap keys;
    bool ok = keymap_load(settings, key_actions, &keys, error);
    if (ok && canonical)
        keymap_write(&keys, canonical);
    keymap_free(&keys);
    return ok && theme_check_profile(settings, canonical, error);
}
