#include "tui/dialogs/column_choices.h"

#include <string.h>

#include "base/parse.h"
#include "tui/state/view_layout.h"

/* These bound the time that opening the chooser takes. */
enum { MAX_CHOICES = 1000, ROWS_SEARCHED = 256 };

static void add(column_choices *self, const char *key, bool shown)
{
    if (self->count >= MAX_CHOICES && !shown)
        return;
    for (size_t i = 0; i < self->count; i++)
        if (name_equal(self->items[i].key, key))
            return;
    column_choice *added = PUSH(self->items, self->count);
    text_copy(added->key, sizeof added->key, key);
    added->shown = shown;
}

static void add_list(column_choices *self, const buffer *list, bool shown)
{
    char key[sizeof self->items->key];
    for (const char *rest = buffer_text(list); list_next(&rest, key, sizeof key);)
        add(self, key, shown);
}

/* Skips a name that this kind of row, or a profile, cannot have as a column. */
static void add_dotted(column_choices *self, row_kind rows, const char *prefix, const char *name)
{
    fixed_text key = text_printf("%s.%s", prefix, name);
    if (self->count < MAX_CHOICES && !strchr(key.text, ',') &&
        column_find(rows, key.text, &(column){0}, NULL))
        add(self, key.text, false);
}

static void add_details(column_choices *self, const view_state *table,
                        const session_mirror *session)
{
    row_kind rows = table->view->rows;
    if (rows != ROWS_PEERS && !feed_of(session, rows))
        return;
    for (size_t i = table->top; i < MIN(table->list.count, table->top + ROWS_SEARCHED); i++) {
        const void *row = row_find(rows, session, table->list.rows[i].id);
        const pairs *details = !row                 ? &(pairs){0}
                               : rows == ROWS_PEERS ? &((const mirror_peer *)row)->details
                                                    : &((const mirror_event *)row)->details;
        for (size_t j = 0; j < details->count; j++)
            add_dotted(self, rows, "detail", details->items[j].name);
    }
}

static void add_fields(column_choices *self, row_kind rows, const session_mirror *session,
                       bool of_any_type)
{
    for (size_t i = 0; i < COUNT(session->types); i++) {
        const record_type *type = session->types[i];
        for (size_t j = 0; type && j < type->count; j++)
            add_dotted(self, rows, of_any_type ? "*" : type->name, type->fields[j].name);
    }
}

column_choices column_choices_list(const dashboard *self)
{
    const view_state *table = dashboard_view(self);
    const session_mirror *session = dashboard_shown(self);
    row_kind rows = table->view->rows;
    layout_text layout = view_layout_describe(table, table->layout);
    column_choices all = {0};
    buffer offered = {0};
    view_layout_offer(table, &offered);
    add_list(&all, &layout.columns, true);
    add_list(&all, &offered, false);
    add_details(&all, table, session);
    if (rows == ROWS_RECORDS && !*view_layout_type(table))
        add_fields(&all, rows, session, true);
    if (rows == ROWS_PEERS || (rows == ROWS_RECORDS && !*view_layout_type(table)))
        add_fields(&all, rows, session, false);
    buffer_free(&offered);
    layout_text_free(&layout);
    return all;
}
