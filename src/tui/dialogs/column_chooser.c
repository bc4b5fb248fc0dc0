#include "tui/dialogs/column_chooser.h"

#include <stdlib.h>
#include <string.h>

#include "tui/dialogs/column_choices.h"
#include "tui/dialogs/dialog.h"
#include "tui/state/navigate.h"
#include "tui/state/view_layout.h"

enum { UNCOVERED_LINES = 4, FRAME_LINES = 2, MIN_VISIBLE = 3 };

typedef struct column_chooser {
    modal base;
    column_choices all;
    layout_text before;
    bool touched;
    size_t cursor, top, visible;
    pt_error problem; /* why the last key did nothing; otherwise empty */
} column_chooser;

/* A reloaded profile, or a restarted session, can put another table under the dialog. */
static bool is_same_table(const dashboard *self, const column_chooser *dialog)
{
    const view_state *table = dashboard_view(self);
    layout_text now = view_layout_describe(table, table->layout);
    bool same = strcmp(buffer_text(&now.section), buffer_text(&dialog->before.section)) == 0;
    layout_text_free(&now);
    return same;
}

static bool set_columns(dashboard *self, column_chooser *dialog, const buffer *list)
{
    if (!is_same_table(self, dialog))
        return fail(&dialog->problem, "That table is no longer on the screen");
    if (list->size == 0)
        return fail(&dialog->problem, "A table needs at least one column");
    dialog->touched = true;
    return view_layout_set(dashboard_view(self), buffer_text(list), NULL, &dialog->problem);
}

static bool apply(dashboard *self, column_chooser *dialog)
{
    buffer list = {0};
    for (size_t i = 0; i < dialog->all.count; i++) {
        if (dialog->all.items[i].shown) {
            buffer_separate(&list, ", ");
            buffer_puts(&list, dialog->all.items[i].key);
        }
    }
    bool ok = set_columns(self, dialog, &list);
    buffer_free(&list);
    return ok;
}

static void toggle(dashboard *self, size_t position)
{
    column_chooser *dialog = (column_chooser *)self->modal;
    column_choice *choice = &dialog->all.items[position];
    dialog->cursor = position;
    choice->shown = !choice->shown;
    if (!apply(self, dialog))
        choice->shown = !choice->shown;
}

static void move_cursor(column_chooser *dialog, int64_t step)
{
    int64_t last = (int64_t)dialog->all.count - 1;
    dialog->cursor = (size_t)MAX(0, MIN((int64_t)dialog->cursor + step, last));
}

static void move_column(dashboard *self, column_chooser *dialog, int step)
{
    column_choice *from = &dialog->all.items[dialog->cursor], moved = *from;
    move_cursor(dialog, step);
    *from = dialog->all.items[dialog->cursor];
    dialog->all.items[dialog->cursor] = moved;
    apply(self, dialog);
}

static void finish(dashboard *self, column_chooser *dialog, keystroke key)
{
    pt_error error;
    if (key == PRESS_ESC && dialog->touched)
        set_columns(self, dialog, &dialog->before.columns);
    dashboard_set_modal(self, NULL);
    if (key == 's' && !layout_saving_start(self, &error))
        dashboard_message(self, TONE_BAD, "save-layout: %s", error.text);
}

static void press(dashboard *self, keystroke key)
{
    column_chooser *dialog = (column_chooser *)self->modal;
    *dialog->problem.text = '\0';
    if (key == PRESS_ESC || key == PRESS_ENTER || key == 's' || key == 'q')
        finish(self, dialog, key);
    else if (key == ' ')
        toggle(self, dialog->cursor);
    else if (key == 'K' || key == '<' || key == PRESS_LEFT)
        move_column(self, dialog, -1);
    else if (key == 'J' || key == '>' || key == PRESS_RIGHT)
        move_column(self, dialog, 1);
    else if (key == PRESS_UP || key == 'k' || key == PRESS_BACK_TAB)
        move_cursor(dialog, -1);
    else if (key == PRESS_DOWN || key == 'j' || key == PRESS_TAB)
        move_cursor(dialog, 1);
    else if (key == PRESS_PAGE_UP || key == PRESS_PAGE_DOWN)
        move_cursor(dialog, (key == PRESS_PAGE_UP ? -1 : 1) * (int64_t)dialog->visible);
    else if (key == PRESS_HOME || key == 'g')
        move_cursor(dialog, INT32_MIN);
    else if (key == PRESS_END || key == 'G')
        move_cursor(dialog, INT32_MAX);
}

/* The table's column for a shown choice; NULL if the table has changed under the dialog. */
static const span *span_of(const view_state *table, const column_chooser *dialog, size_t position)
{
    size_t before = 0, total = 0;
    for (size_t i = 0; i < dialog->all.count; i++) {
        before += dialog->all.items[i].shown && i < position;
        total += dialog->all.items[i].shown;
    }
    return total == table->column_count ? &table->spans[before] : NULL;
}

static void draw_choice(dashboard *self, size_t position, line_writer line)
{
    const column_chooser *dialog = (const column_chooser *)self->modal;
    const column_choice *choice = &dialog->all.items[position];
    const span *size = choice->shown ? span_of(dashboard_view(self), dialog, position) : NULL;
    bool chosen = position == dialog->cursor;
    dashboard_add_clickable(self, &line, line.end, toggle, position);
    if (size && size->width == 0)
        line_writer_at_end(&line, chosen ? TONE_SELECTED : TONE_FAINT, "off screen ");
    line_writer_text(&line, chosen ? TONE_SELECTED : TONE_TEXT, chosen ? "> " : "  ");
    line_writer_text(&line,
                     chosen          ? TONE_SELECTED
                     : choice->shown ? TONE_KEY
                                     : TONE_FAINT,
                     choice->shown ? "[x] " : "[ ] ");
    line_writer_cell(&line, chosen ? TONE_SELECTED : TONE_TEXT, choice->key,
                     line_writer_room(&line), false);
}

static void write_contents(dashboard *self, scroll_text *out)
{
    const column_chooser *dialog = (const column_chooser *)self->modal;
    for (size_t i = dialog->top; i < MIN(dialog->all.count, dialog->top + dialog->visible); i++)
        draw_choice(self, i, scroll_text_line(out));
}

/* The table's titles and first rows stay in sight, to show each change. */
static void draw(dashboard *self, area body, area footer)
{
    column_chooser *dialog = (column_chooser *)self->modal;
    line_writer hints = line_writer_at(footer, footer.height - 1);
    line_writer above = line_writer_at(footer, footer.height - 2);
    int over_table = self->table_y - body.y - 1; /* less its pane's title */
    if (over_table > body.height / 2)
        body.height = over_table;
    else
        area_take_top(&body, UNCOVERED_LINES);
    dialog->visible = (size_t)MAX(body.height - FRAME_LINES, MIN_VISIBLE);
    dialog->top = layout_scroll(dialog->top, dialog->cursor, dialog->all.count, dialog->visible);
    dialog_draw(self,
                text_printf("Columns, %zu of %zu", dialog->cursor + 1, dialog->all.count).text,
                body, write_contents);
    line_writer_text(&above, TONE_WARNING, dialog->problem.text);
    line_writer_hint(&hints, "Space", "Show or hide");
    line_writer_hint(&hints, "J/K", "Move");
    line_writer_hint(&hints, "Enter", "Keep");
    line_writer_hint(&hints, "s", "Save to the profile");
    line_writer_hint(&hints, "Esc", "Cancel");
}

static void release(dashboard *self)
{
    column_chooser *dialog = (column_chooser *)self->modal;
    free(dialog->all.items);
    layout_text_free(&dialog->before);
}

void column_chooser_open(dashboard *self)
{
    const view_state *table = dashboard_view(self);
    if (!dashboard_shows_columns(self)) {
        dashboard_message(self, TONE_TEXT, "This view has no columns to choose");
        return;
    }
    column_chooser *dialog = xmalloc(sizeof *dialog);
    *dialog = (column_chooser){.base = {.press = press, .draw = draw, .release = release},
                               .all = column_choices_list(self),
                               .before = view_layout_describe(table, table->layout)};
    navigate_show(self, SHOWING_TABLE);
    dashboard_set_modal(self, &dialog->base);
}
