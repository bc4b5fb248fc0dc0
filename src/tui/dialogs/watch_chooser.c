#include "tui/dialogs/watch_chooser.h"

#include <inttypes.h>

#include "tui/chrome/watch_panel.h"
#include "tui/dialogs/dialog.h"
#include "tui/state/display.h"

enum { FRAME_LINES = 2 };

typedef struct watch_chooser {
    modal base;
    pin first; /* of the record's first field; it tells whether the record is still there */
    size_t cursor, top, visible;
} watch_chooser;

static const mirror_record *record_of(const dashboard *self)
{
    return pin_record(&((const watch_chooser *)self->modal)->first, dashboard_shown(self));
}

static void choose(dashboard *self, size_t field)
{
    const mirror_record *record = record_of(self);
    dashboard_set_modal(self, NULL);
    if (record && field < record->type->count)
        watch_panel_toggle(self, record, field, -1);
}

static void press(dashboard *self, keystroke key)
{
    watch_chooser *dialog = (watch_chooser *)self->modal;
    const mirror_record *record = record_of(self);
    if (!record || key == PRESS_ESC || key == 'q')
        dashboard_set_modal(self, NULL);
    else if (key == PRESS_ENTER || key == ' ' || key == 'w')
        choose(self, dialog->cursor);
    else if (key == PRESS_UP || key == 'k' || key == PRESS_BACK_TAB)
        dialog->cursor -= dialog->cursor > 0;
    else if (key == PRESS_DOWN || key == 'j' || key == PRESS_TAB)
        dialog->cursor += dialog->cursor + 1 < record->type->count;
    else if (key == PRESS_HOME || key == 'g')
        dialog->cursor = 0;
    else if (key == PRESS_END || key == 'G')
        dialog->cursor = record->type->count - 1;
}

static void draw_field(dashboard *self, const mirror_record *record, size_t field, line_writer line)
{
    bool chosen = field == ((const watch_chooser *)self->modal)->cursor;
    pin wanted = pin_of(dashboard_shown(self), record, field, -1, 0);
    tone style = chosen ? TONE_SELECTED : TONE_TEXT;
    dashboard_add_clickable(self, &line, line.end, choose, field);
    line_writer_printf(&line, style, "%s [%s] %s  ", chosen ? ">" : " ",
                       pins_find(&self->pinned, &wanted) >= 0 ? "x" : " ", wanted.name);
    line_writer_cell(&line, chosen ? TONE_SELECTED : TONE_LABEL,
                     display_part(self, record, field, -1).text, line_writer_room(&line), true);
}

static void write_contents(dashboard *self, scroll_text *out)
{
    const watch_chooser *dialog = (const watch_chooser *)self->modal;
    const mirror_record *record = record_of(self);
    if (!record) {
        scroll_text_printf(out, TONE_WARNING, "The record has gone.");
        return;
    }
    for (size_t i = dialog->top; i < MIN(record->type->count, dialog->top + dialog->visible); i++)
        draw_field(self, record, i, scroll_text_line(out));
}

static void draw(dashboard *self, area body, area footer)
{
    watch_chooser *dialog = (watch_chooser *)self->modal;
    const mirror_record *record = record_of(self);
    size_t count = record ? record->type->count : 0;
    line_writer hints = line_writer_at(footer, footer.height - 1);
    dialog->visible = (size_t)MAX(body.height - FRAME_LINES, 1);
    dialog->top = layout_scroll(dialog->top, dialog->cursor, count, dialog->visible);
    fixed_text place = text_printf(", %zu of %zu", dialog->cursor + 1, count);
    dialog_draw(self,
                text_printf("Watch a field of %s %" PRIu64 "%s", dialog->first.type,
                            dialog->first.id, count > dialog->visible ? place.text : "")
                    .text,
                body, write_contents);
    if (record)
        line_writer_hint(&hints, "Enter", "Pin or unpin");
    line_writer_hint(&hints, "Esc", "Cancel");
}

void watch_chooser_open(dashboard *self, const mirror_record *record)
{
    watch_chooser *dialog = xmalloc(sizeof *dialog);
    *dialog = (watch_chooser){.base = {.press = press, .draw = draw, .dims_body = true},
                              .first = pin_of(dashboard_shown(self), record, 0, -1, 0)};
    dashboard_set_modal(self, &dialog->base);
}
