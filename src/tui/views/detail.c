#include "tui/views/detail.h"

#include "tui/state/display.h"
#include "tui/views/field_history.h"

enum { LABEL_WIDTH = 12 };

void detail_write(dashboard *self, scroll_text *out)
{
    const view *def = dashboard_view(self)->view;
    const void *row = def->find(dashboard_shown(self), self->detail);
    const mirror_record *record = dashboard_detail_record(self);
    out->label_width = LABEL_WIDTH;
    if (record || def->rows == ROWS_PEERS)
        dashboard_watch(self, def->rows, self->detail);
    if (self->showing == SHOWING_FIELD && record && self->field < record->type->count) {
        field_history_write(self, record, self->field, out);
    } else if (row) {
        def->write_detail(self, row, out);
    } else {
        scroll_text_heading(out, "Gone");
        scroll_text_paragraph(out, TONE_TEXT,
                              self->past ? "This is not in the session at this moment."
                                         : "This is no longer in the session.");
    }
}

void detail_write_pairs(const dashboard *self, const char *title, const pairs *list,
                        scroll_text *out)
{
    buffer text = {0};
    if (list->count > 0)
        scroll_text_heading(out, title);
    for (size_t i = 0; i < list->count; i++)
        out->label_width =
            MAX(out->label_width, MIN(text_columns(list->items[i].name), DETAIL_WIDEST_LABEL));
    for (size_t i = 0; i < list->count; i++) {
        display_pair(&text, self, &list->items[i]);
        scroll_text_take_entry(out, list->items[i].name, TONE_TEXT, &text);
    }
}
