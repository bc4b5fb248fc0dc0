#include "tui/controls.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>

#include "base/parse.h"
#include "tui/chrome/hints.h"
#include "tui/commands/commands.h"
#include "tui/dialogs/prompt.h"
#include "tui/dialogs/setting_dialog.h"
#include "tui/state/dashboard.h"

static void move_lines(dashboard *self, const control *pressed)
{
    dashboard_move(self, pressed->step);
}

static void move_pages(dashboard *self, const control *pressed)
{
    dashboard_move(self, pressed->step * MAX(1, self->visible_lines));
}

static void open_detail(dashboard *self, const control *pressed)
{
    (void)pressed;
    dashboard_open_detail(self);
}

static void go_back(dashboard *self, const control *pressed)
{
    (void)pressed;
    if (self->showing != SHOWING_TABLE)
        dashboard_open(self, self->showing == SHOWING_FIELD ? SHOWING_DETAIL : SHOWING_TABLE);
    else
        view_state_filter(dashboard_view(self), "", NULL);
    status_message_clear(&self->message);
}

static void open_view(dashboard *self, const control *pressed)
{
    for (size_t i = 0; i < view_count; i++)
        if (name_equal(views[i]->name, pressed->name))
            dashboard_switch(self, i);
}

static void step_view(dashboard *self, const control *pressed)
{
    size_t next = self->current;
    do
        next = (next + (pressed->step > 0 ? 1 : view_count - 1)) % view_count;
    while (!view_has_tab(self, next));
    dashboard_switch(self, next);
}

static void step_sort(dashboard *self, const control *pressed)
{
    if (self->showing == SHOWING_TABLE)
        view_state_step_sort(dashboard_view(self), pressed->step);
}

static void open_filter(dashboard *self, const control *pressed)
{
    (void)pressed;
    prompt_open_filter(self);
}

static void open_command(dashboard *self, const control *pressed)
{
    (void)pressed;
    prompt_open_command(self, "");
}

static void toggle_pause(dashboard *self, const control *pressed)
{
    (void)pressed;
    playback_toggle(self);
}

static void step_time(dashboard *self, const control *pressed)
{
    playback_step(self, pressed->step);
}

static void step_event(dashboard *self, const control *pressed)
{
    playback_step_event(self, pressed->step);
}

static void change_speed(dashboard *self, const control *pressed)
{
    playback_change_speed(self, pressed->step);
}

static void mark_moment(dashboard *self, const control *pressed)
{
    (void)pressed;
    playback_mark(self);
}

static void toggle_comparison(dashboard *self, const control *pressed)
{
    (void)pressed;
    if (self->playback.mark)
        dashboard_open(self,
                       self->showing == SHOWING_COMPARISON ? SHOWING_TABLE : SHOWING_COMPARISON);
    else
        status_message_set(&self->message, TONE_TEXT,
                           "Mark a moment with %s first, then go to another",
                           keymap_label(&self->keys, "mark").text);
}

static void toggle_addresses(dashboard *self, const control *pressed)
{
    (void)pressed;
    self->hide_addresses = !self->hide_addresses;
    dashboard_invalidate(self);
    status_message_set(&self->message, TONE_TEXT, "Addresses are %s",
                       self->hide_addresses ? "hidden" : "shown");
}

static void command_selected(dashboard *self, const control *pressed)
{
    commands_run_on_selected(self, pressed->subject);
}

/* These fill in the command line, where the duration and the reason are typed. */
static void start_line(dashboard *self, const char *command, pt_id id, const char *rest)
{
    char line[PT_MAX_NAME];
    snprintf(line, sizeof line, "%s id:%" PRIu64 "%s", command, id, rest);
    if (id)
        prompt_open_command(self, line);
    else
        status_message_set(&self->message, TONE_TEXT, "Select a row to %s first", command);
}

static void start_ban(dashboard *self, const control *pressed)
{
    start_line(self, pressed->subject, dashboard_chosen_peer(self), " 1h ");
}

static void start_unban(dashboard *self, const control *pressed)
{
    const view_state *rows = dashboard_view(self);
    bool on_ban = views[self->current] == &bans_view && view_state_selection(rows);
    start_line(self, pressed->subject, on_ban ? rows->selected : 0, "");
}

static void choose_setting(dashboard *self, const control *pressed)
{
    setting_dialog_open(self, pressed->subject);
}

static void toggle_help(dashboard *self, const control *pressed)
{
    (void)pressed;
    dashboard_open(self, self->showing == SHOWING_HELP ? SHOWING_TABLE : SHOWING_HELP);
}

static void redraw(dashboard *self, const control *pressed)
{
    (void)self, (void)pressed;
    terminal_invalidate();
}

static void quit(dashboard *self, const control *pressed)
{
    (void)pressed;
    self->quitting = !saving_delays_quit(self);
}

/* clang-format off */
const control controls[] = {
    {"help", "?, F1", "Show or close this help", .group = "Look",
     .hint = "Help", .run = toggle_help},
    {"filter", "/", "Filter the rows by text, or by terms such as hp<20",
     .hint = "Filter", .useful = hint_filter, .run = open_filter},
    {"command", ":", "Type a command; Tab completes, Up recalls",
     .hint = "Command", .run = open_command},
    {"pause", "Space", "Freeze every view, or resume; play a replay",
     .hint = "Pause", .useful = hint_pause, .run = toggle_pause},
    {"sort_previous", "<", "Sort by the column to the left", .run = step_sort, .step = -1},
    {"sort_next", ">", "Sort by the column to the right", .run = step_sort, .step = 1},
    {"sort_invert", "I", "Invert the order", .run = step_sort},
    {"hide_addresses", "H", "Hide or show addresses, for a screenshot", .run = toggle_addresses},

    {"kick", "K, F9", "Kick the selected peer; it asks first", .group = "Act",
     .hint = "Kick", .useful = hint_peer_command, .run = command_selected, .subject = "kick"},
    {"ban", "B", "Start a ban of the selected peer, even one that has left",
     .hint = "Ban", .useful = hint_ban, .run = start_ban, .subject = "ban"},
    {"unban", "U", "Start to lift the selected ban",
     .hint = "Unban", .useful = hint_unban, .run = start_unban, .subject = "unban"},
    {"resync", "R", "Send the selected peer the session's state again",
     .hint = "Resync", .useful = hint_peer_command, .run = command_selected, .subject = "resync"},
    {"difficulty", "D", "Choose the difficulty",
     .hint = "Difficulty", .useful = hint_setting, .run = choose_setting, .subject = "difficulty"},
    {"friendly_fire", "F", "Turn friendly fire on or off",
     .hint = "Friendly fire", .useful = hint_setting,
     .run = choose_setting, .subject = "friendly_fire"},

    {"earlier", "T", "One second back", .group = "Time",
     .hint = "Earlier", .useful = hint_step, .run = step_time, .step = -1},
    {"later", "t", "One second on",
     .hint = "Later", .useful = hint_step, .run = step_time, .step = 1},
    {"rewind", "Left", "Ten seconds back", .run = step_time, .step = -10},
    {"forward", "Right", "Ten seconds on", .run = step_time, .step = 10},
    {"previous_event", "[", "Back to the last event", .run = step_event, .step = -1},
    {"next_event", "]", "On to the next event", .run = step_event, .step = 1},
    {"mark", "m", "Mark the shown moment",
     .hint = "Mark", .useful = hint_mark, .run = mark_moment},
    {"compare", "c", "Compare the shown moment with the mark",
     .hint = "Compare", .useful = hint_compare, .run = toggle_comparison},
    {"slower", "-", "Halve a replay's speed", .run = change_speed, .step = -1},
    {"faster", "+, =", "Double a replay's speed", .run = change_speed, .step = 1},

    {"up", "Up, k", "One row up", .group = "Move", .run = move_lines, .step = -1},
    {"down", "Down, j", "One row down", .run = move_lines, .step = 1},
    {"page_up", "PgUp, Ctrl+B", "One page up", .run = move_pages, .step = -1},
    {"page_down", "PgDn, Ctrl+F", "One page down", .run = move_pages, .step = 1},
    {"top", "Home, g", "To the first row", .run = move_lines, .step = -INT_MAX},
    {"bottom", "End, G", "To the last row", .run = move_lines, .step = INT_MAX},
    {"detail", "Enter", "Open the selected row, field or session; go to an event's moment",
     .hint = "Open", .useful = hint_open, .run = open_detail},
    {"back", "Esc", "Go back, or clear the filter and the last message", .run = go_back},
    {"peers", "1", "The Peers view", .run = open_view},
    {"records", "2", "The Records view", .run = open_view},
    {"events", "3", "The Events view", .run = open_view},
    {"joins", "4", "The Joins view", .run = open_view},
    {"bans", "5", "The Bans view", .run = open_view},
    {"sessions", "6", "The Sessions view", .run = open_view},
    {"packets", "7", "The Packets view, for owners", .run = open_view},
    {"next_view", "Tab", "The next view", .run = step_view, .step = 1},
    {"previous_view", "Shift+Tab", "The previous view", .run = step_view, .step = -1},
    {"redraw", "Ctrl+L", "Draw the whole screen again", .run = redraw},
    {"quit", "q, F10", "Leave the dashboard; so does Ctrl+C", .hint = "Quit", .run = quit},
    {0},
};
/* clang-format on */

const control *control_find(const char *name)
{
    for (const control *each = controls; each->name; each++)
        if (name_equal(each->name, name))
            return each;
    return NULL;
}
