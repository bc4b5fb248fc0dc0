#include "tui/chrome/footer.h"

enum { MAX_MESSAGE_LINES = 4, NARROW = 80 };

static bool is_viewing(const dashboard *self, row_kind rows)
{
    return dashboard_view(self)->view->rows == rows &&
           (self->showing == SHOWING_TABLE || dashboard_in_detail(self));
}

/* None are offered in Sessions, where a command would seem to apply to the selected session. */
static bool offers_commands(const dashboard *self)
{
    return self->client && !self->settings->readonly &&
           dashboard_client_state(self) == CLIENT_LIVE &&
           (self->showing == SHOWING_TABLE || dashboard_in_detail(self)) &&
           !is_viewing(self, ROWS_SESSIONS);
}

static bool may_run(const dashboard *self, const char *name)
{
    const session_mirror *live = dashboard_live(self);
    const command_def *command = mirror_find_command(live, name);
    bool has_rows = dashboard_in_detail(self) || dashboard_view(self)->list.count > 0;
    return offers_commands(self) && has_rows && command && !command->unavailable &&
           live->role >= command->role;
}

static bool may_set(const dashboard *self, const char *name)
{
    const session_mirror *live = dashboard_live(self);
    const setting_def *setting = mirror_find_setting(live, name);
    return offers_commands(self) && setting && live->role >= setting->role;
}

static bool is_useful(const dashboard *self, const key_action *action)
{
    switch (action->when) {
    case HINT_ALWAYS:
        break;
    case HINT_IN_TABLE:
        return self->showing == SHOWING_TABLE;
    case HINT_WITH_SELECTION:
        return self->showing == SHOWING_TABLE && view_state_selection(dashboard_view(self));
    case HINT_IN_COMPARISON:
        return self->showing == SHOWING_COMPARISON;
    case HINT_CAN_PAUSE:
        return self->past || !is_viewing(self, ROWS_SESSIONS);
    case HINT_CAN_MARK:
        return self->showing == SHOWING_COMPARISON || (self->past && self->showing != SHOWING_HELP);
    case HINT_CAN_COMPARE:
        return self->playback.mark && self->showing == SHOWING_TABLE;
    case HINT_PEER_COMMAND:
        return dashboard_view(self)->view->peer_of && may_run(self, action->subject);
    case HINT_JOINS_COMMAND:
        return is_viewing(self, ROWS_JOINS) && may_run(self, action->subject);
    case HINT_BANS_COMMAND:
        return is_viewing(self, ROWS_BANS) && may_run(self, action->subject);
    case HINT_SETTING:
        return may_set(self, action->subject);
    }
    return true;
}

/* Returns NULL if the action has no hint now. */
static const char *label_of(const dashboard *self, const key_action *action)
{
    if (!is_useful(self, action))
        return NULL;
    if (!self->past || action->when != HINT_CAN_PAUSE)
        return action->hint;
    return self->client ? "Resume" : self->playback.playing ? "Pause" : "Play";
}

/* The width of an action's hint and the gap after it; 0 if it has no hint now. */
static int hint_width(const dashboard *self, const key_action *action)
{
    const char *label = label_of(self, action);
    if (!label)
        return 0;
    return text_columns(keymap_label(&self->keys, action->name).text) + 1 + text_columns(label) +
           LINE_WRITER_GAP;
}

static void click_hint(dashboard *self, size_t row)
{
    key_action_run(&self->keys.actions[row], self);
}

static void draw_hint(dashboard *self, const key_action *action, const char *label,
                      line_writer *line)
{
    line_writer start = *line;
    line_writer_hint(line, keymap_label(&self->keys, action->name).text, label);
    dashboard_add_clickable(self, &start, line->x, click_hint,
                            (size_t)(action - self->keys.actions));
}

/* On a narrow screen, room goes first to Quit, then to Help, then to commands and settings. */
static void draw_hints(dashboard *self, line_writer line)
{
    const key_action *quit = keymap_action(&self->keys, "quit");
    const key_action *help = keymap_action(&self->keys, "help");
    int end = line.end, reserved = -LINE_WRITER_GAP;
    line_writer_skip(&line, line_writer_room(&line) > NARROW);
    line_writer_split_end(&line, hint_width(self, quit));
    if (self->showing != SHOWING_TABLE)
        draw_hint(self, keymap_action(&self->keys, "back"), "Back", &line);
    draw_hint(self, help, help->hint, &line);
    for (const key_action *each = self->keys.actions; each->name; each++)
        reserved += each->subject ? hint_width(self, each) : 0;
    for (const key_action *each = self->keys.actions; each->name; each++)
        if (each != quit && each != help && !each->subject && label_of(self, each) &&
            hint_width(self, each) + reserved <= line_writer_room(&line))
            draw_hint(self, each, label_of(self, each), &line);
    for (const key_action *each = self->keys.actions; each->name; each++)
        if (each->subject && label_of(self, each))
            draw_hint(self, each, each->hint, &line);
    line.end = end;
    draw_hint(self, quit, quit->hint, &line);
}

int footer_height(const dashboard *self, int width)
{
    int lines = self->modal ? 1 : scroll_text_height(buffer_text(&self->message), width);
    return MIN(lines, MAX_MESSAGE_LINES) + 1;
}

void footer_draw(dashboard *self, area footer)
{
    draw_hints(self, line_writer_at(area_take_bottom(&footer, 1), 0));
    scroll_text_block(footer, self->message_tone, buffer_text(&self->message));
}
