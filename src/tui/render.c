#include "tui/render.h"

#include "tui/chrome/footer.h"
#include "tui/chrome/header.h"
#include "tui/chrome/tabs.h"
#include "tui/views/compare.h"
#include "tui/views/field_history.h"
#include "tui/views/help.h"

enum { DETAIL_LABEL_WIDTH = 12 };

static void write_detail(dashboard *self, page *out)
{
    const view *kind = dashboard_sheet(self)->kind;
    const void *row = kind->find(dashboard_model(self), self->detail);
    const mirror_record *record = dashboard_open_record(self);
    if (record)
        dashboard_watch(self, self->detail);
    if (self->showing == SHOWING_FIELD && record && self->field < record->type->count) {
        field_describe(self, record, self->field, out);
    } else if (row) {
        kind->describe(self, row, out);
    } else {
        page_heading(out, "Gone");
        page_text(out, TONE_TEXT,
                  self->past ? "This is not in the session at this moment."
                             : "This is no longer in the session.");
    }
}

static void write_page(dashboard *self, area within)
{
    page out = {.screen = self->screen,
                .within = area_inset(within, 1),
                .top = self->page_top,
                .label_width = DETAIL_LABEL_WIDTH};
    if (self->showing == SHOWING_HELP)
        help_write(self, &out);
    else if (self->showing == SHOWING_COMPARISON)
        compare_write(self, &out);
    else
        write_detail(self, &out);
    self->page_lines = out.lines;
    self->page_height = within.height;
}

static void draw_page(dashboard *self, area within)
{
    write_page(self, within);
    int top = self->page_top;
    dashboard_move(self, 0);
    if (self->page_top != top) { /* the page has shrunk, or the screen has grown */
        page_block(self->screen, within, TONE_TEXT, "");
        write_page(self, within);
    }
}

static void draw_body(dashboard *self, area within, bool hurried)
{
    view_state *rows = dashboard_sheet(self);
    bool stale = dashboard_link_state(self) == CLIENT_STALE && rows->kind != &sessions_view;
    /* Ids start again with each run of a session, but for those of events. */
    if (dashboard_in_detail(self) && !feed_of(dashboard_model(self), rows->kind->rows) &&
        rows->incarnation != dashboard_model(self)->incarnation)
        dashboard_open(self, SHOWING_TABLE);
    terminal_dim(self->screen,
                 (stale && self->showing != SHOWING_HELP) || (self->open && self->open->dims));
    if (self->showing == SHOWING_TABLE) {
        view_state_defer(rows, dashboard_model(self));
        if (!(hurried || rows->sorting) ||
            !view_state_revisit(rows, dashboard_model(self), (size_t)within.height))
            view_state_refresh(rows, dashboard_source(self, NULL));
        rows->kind->draw(self, within);
    } else {
        draw_page(self, within);
    }
    terminal_dim(self->screen, false);
}

void picture_draw(dashboard *self, bool hurried)
{
    area body = terminal_begin(self->screen);
    area foot = area_take_bottom(&body, footer_height(self, body.width));
    self->clickable_count = self->watched.count = 0;
    header_draw(self, &body);
    line_writer tabs = line_writer_at(self->screen, area_take_top(&body, 1), 0);
    draw_body(self, body, hurried);
    tabs_draw(self, tabs);
    if (self->open) {
        self->clickable_count = 0;
        self->open->draw(self, self->open, body, foot);
    } else {
        footer_draw(self, foot);
    }
}
