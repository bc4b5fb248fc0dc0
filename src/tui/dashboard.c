#include "tui/dashboard.h"

#include <stdlib.h>

#include "tui/orders.h"

enum { WHEEL_LINES = 3 };

bool dashboard_init(dashboard *self, const profile *settings, const target *where, pt_error *error)
{
    *self = (dashboard){.settings = settings,
                        .where = where,
                        .hide_addresses = settings->hide_addresses,
                        .changed = true,
                        .sheets = must(calloc(view_count, sizeof *self->sheets))};
    for (size_t i = 0; i < view_count; i++)
        if (!sheet_init(&self->sheets[i], views[i], settings, error))
            return false;
    return keymap_load(settings, &self->keys, error);
}

void dashboard_free(dashboard *self)
{
    dashboard_set_modal(self, NULL);
    dashboard_hold(self, NULL);
    for (size_t i = 0; i < view_count; i++)
        sheet_free(&self->sheets[i]);
    free(self->sheets);
    free(self->clickables);
    keymap_free(&self->keys);
    editor_free(&self->command_line);
    editor_free(&self->filter_line);
    notice_clear(&self->latest);
}

const model *dashboard_model(const dashboard *self)
{
    return self->past ? self->past : client_model(self->link);
}

void dashboard_hold(dashboard *self, model *past)
{
    if (self->past)
        model_destroy(self->past);
    self->past = past;
    dashboard_invalidate(self);
}

void dashboard_invalidate(dashboard *self)
{
    for (size_t i = 0; i < view_count; i++)
        self->sheets[i].outdated = true;
}

cell_source dashboard_source(const dashboard *self, const void *row)
{
    return (cell_source){
        .session = dashboard_model(self), .row = row, .hide_addresses = self->hide_addresses};
}

sheet *dashboard_sheet(const dashboard *self)
{
    return &self->sheets[self->current];
}

void dashboard_switch(dashboard *self, size_t view_number)
{
    self->current = view_number;
    dashboard_open(self, SHOWING_TABLE);
}

void dashboard_open(dashboard *self, showing wanted)
{
    self->showing = wanted;
    self->page_top = 0;
}

void dashboard_open_detail(dashboard *self)
{
    if (self->showing != SHOWING_TABLE) {
        dashboard_open(self, SHOWING_TABLE);
        return;
    }
    self->detail = sheet_selection(dashboard_sheet(self));
    if (self->detail)
        dashboard_open(self, SHOWING_DETAIL);
}

void dashboard_move(dashboard *self, int lines)
{
    int64_t top = MIN((int64_t)self->page_top + lines, self->page_lines - self->page_height);
    if (self->showing == SHOWING_TABLE)
        sheet_move(dashboard_sheet(self), lines);
    else
        self->page_top = (int)MAX(top, 0);
}

void dashboard_set_modal(dashboard *self, modal *open)
{
    if (self->open && self->open->release)
        self->open->release(self->open);
    free(self->open);
    self->open = open;
}

void dashboard_clickable(dashboard *self, const pen *from, int end, click_handler run, size_t which)
{
    *PUSH(self->clickables, self->clickable_count) =
        (clickable){.x = from->x, .y = from->y, .end = end, .run = run, .which = which};
}

void dashboard_watch(dashboard *self, pt_id record)
{
    if (self->watched.count < COUNT(self->watched.ids))
        self->watched.ids[self->watched.count++] = record;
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

void dashboard_handle(dashboard *self, const input *event)
{
    if (event->kind == INPUT_KEY)
        press(self, event->key);
    else if (event->kind == INPUT_CLICK)
        click(self, event->x, event->y);
    else if (event->kind == INPUT_WHEEL && !self->open)
        dashboard_move(self, event->key == PRESS_UP ? -WHEEL_LINES : WHEEL_LINES);
}
