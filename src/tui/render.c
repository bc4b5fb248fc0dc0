#include "tui/render.h"

#include "tui/chrome/footer.h"
#include "tui/chrome/header.h"
#include "tui/chrome/tabs.h"
#include "tui/views/compare.h"
#include "tui/views/field_history.h"
#include "tui/views/help.h"

enum { DETAIL_LABEL_WIDTH = 12 };

static void write_detail(dashboard *self, scroll_text *out)
{
    const view *kind = dashboard_view(self)->view;
    const void *row = kind->find(dashboard_shown(self), self->detail);
    const mirror_record *record = dashboard_open_record(self);
    if (record)
        dashboard_watch_record(self, self->detail);
    if (self->showing == SHOWING_FIELD && record && self->field < record->type->count) {
        field_history_write(self, record, self->field, out);
    } else if (row) {
        kind->describe(self, row, out);
    } else {
        scroll_text_heading(out, "Gone");
        scroll_text_paragraph(out, TONE_TEXT,
                              self->past ? "This is not in the session at this moment."
                                         : "This is no longer in the session.");
    }
}

static void write_page(dashboard *self, area within)
{
    scroll_text out = {.screen = self->screen,
                       .within = area_inset(within, 1),
                       .top = self->scroll_top,
                       .label_width = DETAIL_LABEL_WIDTH};
    if (self->showing == SHOWING_HELP)
        help_write(self, &out);
    else if (self->showing == SHOWING_COMPARISON)
        compare_write(self, &out);
    else
        write_detail(self, &out);
    self->total_lines = out.lines;
    self->visible_lines = within.height;
}

static void draw_page(dashboard *self, area within)
{
    write_page(self, within);
    int top = self->scroll_top;
    dashboard_move(self, 0);
    if (self->scroll_top != top) { /* the page has shrunk, or the screen has grown */
        scroll_text_block(self->screen, within, TONE_TEXT, "");
        write_page(self, within);
    }
}

static void draw_body(dashboard *self, area within, bool hurried)
{
    view_state *rows = dashboard_view(self);
    bool stale = dashboard_client_state(self) == CLIENT_STALE && rows->view != &sessions_view;
    /* Ids start again with each run of a session, but for those of events. */
    if (dashboard_in_detail(self) && !feed_of(dashboard_shown(self), rows->view->rows) &&
        rows->incarnation != dashboard_shown(self)->incarnation)
        dashboard_open(self, SHOWING_TABLE);
    terminal_dim(self->screen,
                 (stale && self->showing != SHOWING_HELP) || (self->modal && self->modal->dims));
    if (self->showing == SHOWING_TABLE) {
        view_state_begin_sort(rows, dashboard_shown(self));
        if (!(hurried || rows->sorting) ||
            !view_state_refresh_visible(rows, dashboard_shown(self), (size_t)within.height))
            view_state_refresh(rows, dashboard_source(self, NULL));
        rows->view->draw(self, within);
    } else {
        draw_page(self, within);
    }
    terminal_dim(self->screen, false);
}

void render_frame(dashboard *self, bool hurried)
{
    area body = terminal_begin(self->screen);
    area foot = area_take_bottom(&body, footer_height(self, body.width));
    self->clickable_count = self->watched_records.count = 0;
    header_draw(self, &body);
    line_writer tabs = line_writer_at(self->screen, area_take_top(&body, 1), 0);
    draw_body(self, body, hurried);
    tabs_draw(self, tabs);
    if (self->modal) {
        self->clickable_count = 0;
        self->modal->draw(self, self->modal, body, foot);
    } else {
        footer_draw(self, foot);
    }
}
