#include "tui/state/dashboard.h"

#include <sodium.h>
#include <stdlib.h>
#include <string.h>

#include "tui/commands/commands.h"

enum { WHEEL_LINES = 3 };

bool dashboard_init(dashboard *self, const profile *settings, const target *where, pt_error *error)
{
    *self = (dashboard){.settings = settings,
                        .target = *where,
                        .hide_addresses = settings->hide_addresses,
                        .changed = true,
                        .view_states = xcheck(calloc(view_count, sizeof *self->view_states))};
    for (size_t i = 0; i < view_count; i++)
        if (!view_state_init(&self->view_states[i], views[i], settings, error))
            return false;
    return keymap_load(settings, &self->keys, error);
}

void dashboard_free(dashboard *self)
{
    dashboard_set_modal(self, NULL);
    playback_reset(self);
    fleet_close(self->fleet);
    for (size_t i = 0; i < view_count; i++)
        view_state_free(&self->view_states[i]);
    free(self->view_states);
    free(self->clickables);
    keymap_free(&self->keys);
    editor_free(&self->command_line);
    editor_free(&self->filter_line);
    status_message_clear(&self->message);
    sodium_memzero(&self->user_key, sizeof self->user_key);
}

const session_mirror *dashboard_shown(const dashboard *self)
{
    return self->past ? self->past : client_model(self->client);
}

const session_mirror *dashboard_live(const dashboard *self)
{
    return self->client ? client_model(self->client) : self->past;
}

client_state dashboard_client_state(const dashboard *self)
{
    return self->client ? client_state_of(self->client) : CLIENT_LIVE;
}

void dashboard_invalidate(dashboard *self)
{
    for (size_t i = 0; i < view_count; i++)
        self->view_states[i].outdated = true;
}

cell_source dashboard_source(const dashboard *self, const void *row)
{
    return (cell_source){.session = dashboard_shown(self),
                         .row = row,
                         .hide_addresses = self->hide_addresses,
                         .sessions = self->fleet ? fleet_rows(self->fleet) : NULL};
}

view_state *dashboard_view(const dashboard *self)
{
    return &self->view_states[self->current];
}

view_state *dashboard_view_of(const dashboard *self, const view *kind)
{
    view_state *found = self->view_states;
    while (found->view != kind)
        found++;
    return found;
}

bool dashboard_in_detail(const dashboard *self)
{
    return self->showing == SHOWING_DETAIL || self->showing == SHOWING_FIELD;
}

pt_id dashboard_chosen_peer(const dashboard *self)
{
    const view_state *rows = dashboard_view(self);
    pt_id id = self->showing == SHOWING_TABLE ? view_state_selection(rows)
               : dashboard_in_detail(self)    ? self->detail
                                              : 0;
    const void *row =
        id && rows->view->peer_of ? rows->view->find(dashboard_shown(self), id) : NULL;
    return row ? rows->view->peer_of(row) : 0;
}

const mirror_record *dashboard_open_record(const dashboard *self)
{
    bool open = views[self->current] == &records_view && dashboard_in_detail(self);
    const mirror_record *record =
        open ? mirror_find_record(dashboard_shown(self), self->detail) : NULL;
    return record && record->type->count > 0 ? record : NULL;
}

static void open_sessions(dashboard *self)
{
    pt_error error;
    self->fleet = fleet_open(
        self->settings,
        (fleet_config){
            .with_own = true, .alerts = true, .key = &self->user_key, .serves_keys = true},
        &error);
    if (!self->fleet) {
        status_message_set(&self->message, TONE_BAD, "%s", error.text);
        return;
    }
    self->current_fleet_row = fleet_add(self->fleet, &self->target);
    fleet_hush(self->fleet, self->current_fleet_row);
    if (profile_searches(self->settings->discover) &&
        !fleet_search(self->fleet, self->settings->discover, &error))
        status_message_set(&self->message, TONE_WARNING, "searching the LAN: %s", error.text);
    fleet_summarise(self->fleet);
    dashboard_view(self)->selected = self->current_fleet_row;
    dashboard_invalidate(self);
}

void dashboard_turn_to_next(dashboard *self)
{
    self->target = *self->next_target;
    self->next_target = NULL;
    self->current_fleet_row = fleet_add(self->fleet, &self->target);
    fleet_hush(self->fleet, self->current_fleet_row);
    memset(self->sent, 0, sizeof self->sent);
    status_message_clear(&self->message);
    self->changed = true;
}

void dashboard_switch(dashboard *self, size_t view_number)
{
    self->current = view_number;
    if (views[view_number] == &sessions_view && self->client && !self->fleet)
        open_sessions(self);
    dashboard_open(self, SHOWING_TABLE);
}

void dashboard_open(dashboard *self, showing wanted)
{
    self->showing = wanted;
    self->scroll_top = 0;
}

void dashboard_open_detail(dashboard *self)
{
    const view *kind = views[self->current];
    if (self->showing != SHOWING_TABLE) {
        bool of_record = dashboard_open_record(self);
        dashboard_open(self, !of_record                       ? SHOWING_TABLE
                             : self->showing == SHOWING_FIELD ? SHOWING_DETAIL
                                                              : SHOWING_FIELD);
        return;
    }
    self->detail = view_state_selection(dashboard_view(self));
    self->field = 0;
    if (self->detail && kind->describe)
        dashboard_open(self, SHOWING_DETAIL);
    if (self->detail && kind->enter)
        kind->enter(self, self->detail);
}

void dashboard_move(dashboard *self, int lines)
{
    const mirror_record *record =
        self->showing == SHOWING_DETAIL ? dashboard_open_record(self) : NULL;
    int64_t top = (int64_t)self->scroll_top + lines;
    if (record) { /* the page follows the chosen field, and scrolls on at either end */
        int64_t field = MAX(0, MIN((int64_t)self->field + lines, (int64_t)record->type->count - 1));
        top = field == 0 ? 0 : field == (int64_t)self->field ? top : self->scroll_top;
        if (lines == 0 && field > 0)
            top = MAX(MIN(top, self->field_line), self->field_line - self->visible_lines + 1);
        self->field = (size_t)field;
    }
    if (self->showing == SHOWING_TABLE)
        view_state_move(dashboard_view(self), lines);
    else
        self->scroll_top = (int)MAX(MIN(top, self->total_lines - self->visible_lines), 0);
}

void dashboard_set_modal(dashboard *self, modal *open)
{
    if (self->modal && self->modal->release)
        self->modal->release(self->modal);
    free(self->modal);
    self->modal = open;
}

void dashboard_clickable(dashboard *self, const line_writer *from, int end, click_handler run,
                         size_t which)
{
    *PUSH(self->clickables, self->clickable_count) =
        (clickable){.x = from->x, .y = from->y, .end = end, .run = run, .which = which};
}

static void watch(watch_list *list, pt_id id)
{
    if (list->count < COUNT(list->ids))
        list->ids[list->count++] = id;
}

void dashboard_watch_record(dashboard *self, pt_id record)
{
    watch(&self->watched_records, record);
}

void dashboard_watch_peer(dashboard *self, pt_id peer)
{
    watch(&self->watched_peers, peer);
}

static void click(dashboard *self, int x, int y)
{
    for (size_t i = 0; i < self->clickable_count; i++) {
        const clickable *spot = &self->clickables[i];
        if (y == spot->y && x >= spot->x && x < spot->end) {
            spot->run(self, spot->which);
            return;
        }
    }
}

static void press(dashboard *self, keystroke key)
{
    const binding *bound = keymap_find(&self->keys, key);
    if (self->modal)
        self->modal->press(self, self->modal, key);
    else if (bound && bound->macro)
        commands_run_macro(self, bound->macro);
    else if (bound)
        bound->does->run(self, bound->does);
}

static void paste(dashboard *self, const char *text)
{
    if (self->modal && self->modal->paste)
        self->modal->paste(self, self->modal, text);
    else if (!self->modal)
        status_message_set(
            &self->message, TONE_TEXT, "Nothing was pasted: open a line with %s or %s first",
            keymap_label(&self->keys, "command").text, keymap_label(&self->keys, "filter").text);
}

void dashboard_handle(dashboard *self, const input *event)
{
    if (event->kind == INPUT_KEY)
        press(self, event->key);
    else if (event->kind == INPUT_PASTE)
        paste(self, event->text);
    else if (event->kind == INPUT_CLICK)
        click(self, event->x, event->y);
    else if (event->kind == INPUT_WHEEL && !self->modal)
        dashboard_move(self, event->key == PRESS_UP ? -WHEEL_LINES : WHEEL_LINES);
}
