#include "tui/state/dashboard.h"

#include <sodium.h>
#include <stdlib.h>
#include <string.h>

#include "tui/commands/commands.h"

enum { WHEEL_LINES = 3 };

bool dashboard_init(dashboard *self, const profile *settings, const target *where, pt_error *error)
{
    *self = (dashboard){.settings = settings,
                        .where = *where,
                        .hide_addresses = settings->hide_addresses,
                        .changed = true,
                        .sheets = xcheck(calloc(view_count, sizeof *self->sheets))};
    for (size_t i = 0; i < view_count; i++)
        if (!view_state_init(&self->sheets[i], views[i], settings, error))
            return false;
    return keymap_load(settings, &self->keys, error);
}

void dashboard_free(dashboard *self)
{
    dashboard_set_modal(self, NULL);
    playback_reset(self);
    fleet_close(self->sessions);
    for (size_t i = 0; i < view_count; i++)
        view_state_free(&self->sheets[i]);
    free(self->sheets);
    free(self->clickables);
    keymap_free(&self->keys);
    editor_free(&self->command_line);
    editor_free(&self->filter_line);
    notice_clear(&self->latest);
    sodium_memzero(&self->user_key, sizeof self->user_key);
}

const session_mirror *dashboard_model(const dashboard *self)
{
    return self->past ? self->past : client_model(self->link);
}

const session_mirror *dashboard_live(const dashboard *self)
{
    return self->link ? client_model(self->link) : self->past;
}

client_state dashboard_link_state(const dashboard *self)
{
    return self->link ? client_state_of(self->link) : CLIENT_LIVE;
}

void dashboard_invalidate(dashboard *self)
{
    for (size_t i = 0; i < view_count; i++)
        self->sheets[i].outdated = true;
}

cell_source dashboard_source(const dashboard *self, const void *row)
{
    return (cell_source){.session = dashboard_model(self),
                         .row = row,
                         .hide_addresses = self->hide_addresses,
                         .sessions = self->sessions ? fleet_rows(self->sessions) : NULL};
}

view_state *dashboard_sheet(const dashboard *self)
{
    return &self->sheets[self->current];
}

view_state *dashboard_sheet_of(const dashboard *self, const view *kind)
{
    view_state *found = self->sheets;
    while (found->kind != kind)
        found++;
    return found;
}

bool dashboard_in_detail(const dashboard *self)
{
    return self->showing == SHOWING_DETAIL || self->showing == SHOWING_FIELD;
}

pt_id dashboard_chosen_peer(const dashboard *self)
{
    const view_state *rows = dashboard_sheet(self);
    pt_id id = self->showing == SHOWING_TABLE ? view_state_selection(rows)
               : dashboard_in_detail(self)    ? self->detail
                                              : 0;
    const void *row =
        id && rows->kind->peer_of ? rows->kind->find(dashboard_model(self), id) : NULL;
    return row ? rows->kind->peer_of(row) : 0;
}

const mirror_record *dashboard_open_record(const dashboard *self)
{
    bool open = views[self->current] == &records_view && dashboard_in_detail(self);
    const mirror_record *record =
        open ? mirror_find_record(dashboard_model(self), self->detail) : NULL;
    return record && record->type->count > 0 ? record : NULL;
}

static void open_sessions(dashboard *self)
{
    pt_error error;
    self->sessions = fleet_open(
        self->settings,
        (fleet_config){
            .with_own = true, .alerts = true, .key = &self->user_key, .serves_keys = true},
        &error);
    if (!self->sessions) {
        notice_set(&self->latest, TONE_BAD, "%s", error.text);
        return;
    }
    self->own_row = fleet_add(self->sessions, &self->where);
    fleet_hush(self->sessions, self->own_row);
    if (profile_searches(self->settings->discover) &&
        !fleet_search(self->sessions, self->settings->discover, &error))
        notice_set(&self->latest, TONE_WARNING, "searching the LAN: %s", error.text);
    fleet_summarise(self->sessions);
    dashboard_sheet(self)->selected = self->own_row;
    dashboard_invalidate(self);
}

void dashboard_turn_to_next(dashboard *self)
{
    self->where = *self->next;
    self->next = NULL;
    self->own_row = fleet_add(self->sessions, &self->where);
    fleet_hush(self->sessions, self->own_row);
    memset(self->orders, 0, sizeof self->orders);
    notice_clear(&self->latest);
    self->changed = true;
}

void dashboard_switch(dashboard *self, size_t view_number)
{
    self->current = view_number;
    if (views[view_number] == &sessions_view && self->link && !self->sessions)
        open_sessions(self);
    dashboard_open(self, SHOWING_TABLE);
}

void dashboard_open(dashboard *self, showing wanted)
{
    self->showing = wanted;
    self->page_top = 0;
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
    self->detail = view_state_selection(dashboard_sheet(self));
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
    int64_t top = (int64_t)self->page_top + lines;
    if (record) { /* the page follows the chosen field, and scrolls on at either end */
        int64_t field = MAX(0, MIN((int64_t)self->field + lines, (int64_t)record->type->count - 1));
        top = field == 0 ? 0 : field == (int64_t)self->field ? top : self->page_top;
        if (lines == 0 && field > 0)
            top = MAX(MIN(top, self->field_line), self->field_line - self->page_height + 1);
        self->field = (size_t)field;
    }
    if (self->showing == SHOWING_TABLE)
        view_state_move(dashboard_sheet(self), lines);
    else
        self->page_top = (int)MAX(MIN(top, self->page_lines - self->page_height), 0);
}

void dashboard_set_modal(dashboard *self, modal *open)
{
    if (self->open && self->open->release)
        self->open->release(self->open);
    free(self->open);
    self->open = open;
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

void dashboard_watch(dashboard *self, pt_id record)
{
    watch(&self->watched, record);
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
    if (self->open)
        self->open->press(self, self->open, key);
    else if (bound && bound->macro)
        order_macro(self, bound->macro);
    else if (bound)
        bound->does->run(self, bound->does);
}

static void paste(dashboard *self, const char *text)
{
    if (self->open && self->open->paste)
        self->open->paste(self, self->open, text);
    else if (!self->open)
        notice_set(&self->latest, TONE_TEXT, "Nothing was pasted: open a line with %s or %s first",
                   keymap_label(&self->keys, "command").text,
                   keymap_label(&self->keys, "filter").text);
}

void dashboard_handle(dashboard *self, const input *event)
{
    if (event->kind == INPUT_KEY)
        press(self, event->key);
    else if (event->kind == INPUT_PASTE)
        paste(self, event->text);
    else if (event->kind == INPUT_CLICK)
        click(self, event->x, event->y);
    else if (event->kind == INPUT_WHEEL && !self->open)
        dashboard_move(self, event->key == PRESS_UP ? -WHEEL_LINES : WHEEL_LINES);
}
