#include "tui/state/view_layout.h"

#include <stdlib.h>
#include <string.h>

#include "app/xalloc.h"
#include "base/parse.h"
#include "console/profile/view_tables.h"
#include "console/table/type_columns.h"

struct stored_layout {
    char *name;           /* of the type; "" for the main table, which is the first */
    profile_table wanted; /* from the profile; a type's has NULL where it follows the main table */
    record_type type;     /* a copy of the one that the columns were made for; zeroed until then */
    char *loaded;         /* its summary when it was made */

    /* These are moved into the view_state while the table is on screen. */
    column *columns;
    span *spans;
    size_t column_count, column_cursor, first_column;
    sort_order order;
};

#define SWAP(type, a, b)                                                                           \
    do {                                                                                           \
        type held = (a);                                                                           \
        (a) = (b);                                                                                 \
        (b) = held;                                                                                \
    } while (0)

static void exchange(view_state *self)
{
    stored_layout *stored = &self->layouts[self->layout];
    SWAP(column *, self->columns, stored->columns);
    SWAP(span *, self->spans, stored->spans);
    SWAP(size_t, self->column_count, stored->column_count);
    SWAP(size_t, self->column_cursor, stored->column_cursor);
    SWAP(size_t, self->first_column, stored->first_column);
    SWAP(sort_order, self->order, stored->order);
}

static void add_layout(view_state *self, const char *name, profile_table wanted)
{
    *PUSH(self->layouts, self->layout_count) =
        (stored_layout){.name = xstrdup(name),
                        .wanted = {.columns = wanted.columns ? xstrdup(wanted.columns) : NULL,
                                   .sort = wanted.sort ? xstrdup(wanted.sort) : NULL}};
}

static size_t find_layout(const view_state *self, const char *name)
{
    size_t number = 0;
    while (number < self->layout_count && !name_equal(self->layouts[number].name, name))
        number++;
    return number;
}

void view_layout_free(view_state *self)
{
    for (size_t i = 0; i < self->layout_count; i++) {
        stored_layout *each = &self->layouts[i];
        free(each->name);
        free(each->wanted.columns);
        free(each->wanted.sort);
        type_release(&each->type);
        free(each->loaded);
        free(each->columns);
        free(each->spans);
    }
    free(self->layouts);
    free(self->columns);
    free(self->spans);
    self->layouts = NULL;
    self->columns = NULL;
    self->spans = NULL;
    self->layout = self->layout_count = self->column_count = 0;
}

static void append_name(buffer *out, const stored_layout *table, const column *of)
{
    buffer_puts(out, *table->name ? type_column_name(table->name, of) : of->key);
}

static void append_names(buffer *out, const stored_layout *table, const column *columns,
                         size_t count)
{
    for (size_t i = 0; i < count; i++) {
        buffer_separate(out, ", ");
        append_name(out, table, &columns[i]);
    }
}

static char *summary_of(const layout_text *text)
{
    return xformat("%s;%s", buffer_text(&text->columns), buffer_text(&text->sort));
}

layout_text view_layout_describe(const view_state *self, size_t number)
{
    const stored_layout *table = &self->layouts[number];
    bool shown = number == self->layout;
    const sort_order *order = shown ? &self->order : &table->order;
    layout_text text = {0};
    if (list_find("peers,records," VIEW_TABLE_SECTIONS, self->name) >= 0)
        buffer_printf(&text.section, "%s%s%s", self->name, number ? " " : "", table->name);
    if (!shown && !table->columns) { /* in the profile, and never shown */
        buffer_puts(&text.columns, table->wanted.columns ? table->wanted.columns : "");
        buffer_puts(&text.sort, table->wanted.sort ? table->wanted.sort : "");
        return text;
    }
    append_names(&text.columns, table, shown ? self->columns : table->columns,
                 shown ? self->column_count : table->column_count);
    buffer_puts(&text.sort, order->descending ? "-" : "");
    append_name(&text.sort, table, &order->by);
    char *summary = summary_of(&text);
    text.changed = table->loaded && strcmp(summary, table->loaded) != 0;
    free(summary);
    return text;
}

void layout_text_free(layout_text *text)
{
    buffer_free(&text->section);
    buffer_free(&text->columns);
    buffer_free(&text->sort);
}

static void note_as_loaded(view_state *self)
{
    layout_text text = view_layout_describe(self, self->layout);
    free(self->layouts[self->layout].loaded);
    self->layouts[self->layout].loaded = summary_of(&text);
    layout_text_free(&text);
}

static bool parse_columns(const view_state *self, const char *list, column **out, size_t *count,
                          pt_error *error)
{
    if (self->layout == 0)
        return columns_parse(self->view->rows, list, out, count, error);
    return type_columns_parse(&self->layouts[self->layout].type, list, out, count, error);
}

/* In a type's table, a vector stands for its first component. */
static bool parse_sort(const view_state *self, const char *text, sort_order *out, pt_error *error)
{
    column *named;
    size_t count;
    bool ok = parse_columns(self, text + (*text == '-' || *text == '+'), &named, &count, error);
    if (ok)
        *out = (sort_order){.by = named[0], .descending = *text == '-'};
    free(named);
    return ok;
}

bool view_layout_set(view_state *self, const char *columns, const char *sort, pt_error *error)
{
    sort_order order = self->order;
    column *parsed = NULL;
    size_t count = 0;
    if ((sort && !parse_sort(self, sort, &order, error)) ||
        (columns && !parse_columns(self, columns, &parsed, &count, error))) {
        free(parsed);
        return false;
    }
    self->order = order;
    self->outdated |= sort != NULL;
    if (!columns)
        return true;
    free(self->columns);
    free(self->spans);
    self->columns = parsed;
    self->column_count = count;
    self->spans = xcalloc(count + 1, sizeof *self->spans);
    self->column_cursor = MIN(self->column_cursor, count - 1);
    self->first_column = 0;
    return true;
}

bool view_layout_load(view_state *self, const profile *settings, pt_error *error)
{
    const view *def = self->view;
    profile_table wanted = def->fixed_columns.columns
                               ? view_tables_find(settings, self->name, def->fixed_columns)
                           : def->rows == ROWS_PEERS ? settings->peers
                                                     : settings->records;
    bool has_types = name_equal(self->name, "records");
    view_layout_free(self);
    add_layout(self, "", wanted);
    for (size_t i = 0; has_types && i < settings->type_table_count; i++)
        add_layout(self, settings->type_tables[i].name, settings->type_tables[i].table);
    if (!view_layout_set(self, wanted.columns, wanted.sort, error))
        return false;
    note_as_loaded(self);
    return true;
}

/* Appends a column of the main table to a list for a type's table, if it makes sense there. */
static void inherit(buffer *out, const record_type *type, const char *key)
{
    column found;
    if (!column_find(ROWS_RECORDS, key, &found, NULL) || strcmp(found.key, "type") == 0 ||
        (strchr(key, '.') && column_field_of(&found, type) < 0))
        return;
    buffer_separate(out, ", ");
    buffer_puts(out, key);
}

/* What the profile does not say of a type's table is taken from the main table. */
static void make_type_table(view_state *self, const record_type *type)
{
    stored_layout *table = &self->layouts[self->layout];
    const profile_table *main_table = &self->layouts[0].wanted;
    bool descending = *main_table->sort == '-';
    char key[2 * COLUMN_KEY_SIZE];
    buffer columns = {0}, sort = {0};
    type_release(&table->type);
    table->type = record_type_duplicate(type);
    buffer_puts(&columns, list_find(main_table->columns, "id") < 0 ? "id" : "");
    for (const char *rest = main_table->columns; list_next(&rest, key, sizeof key);)
        inherit(&columns, type, key);
    buffer_puts(&columns, list_find(main_table->columns, "fields") < 0 ? ", fields" : "");
    inherit(&sort, type, main_table->sort + descending);
    view_layout_set(self, buffer_text(&columns), sort.size ? main_table->sort : "id", NULL);
    view_layout_set(self, table->wanted.columns, table->wanted.sort, NULL);
    note_as_loaded(self);
    buffer_free(&columns);
    buffer_free(&sort);
}

/* A session that restarts, or another session, may give the name to other fields. */
static bool same_fields(const record_type *a, const record_type *b)
{
    for (size_t i = 0; a->count == b->count && i < a->count; i++)
        if (a->fields[i].kind != b->fields[i].kind ||
            strcmp(a->fields[i].name, b->fields[i].name) != 0)
            return false;
    return a->count == b->count;
}

void view_layout_show(view_state *self, const record_type *type)
{
    size_t number = type ? find_layout(self, type->name) : 0;
    if (type && number == self->layout_count)
        add_layout(self, type->name, (profile_table){0});
    if (number != self->layout) {
        exchange(self);
        self->layout = number;
        exchange(self);
        self->outdated = true;
    }
    if (type && (!self->columns || !same_fields(type, &self->layouts[number].type)))
        make_type_table(self, type);
}

const char *view_layout_type(const view_state *self)
{
    return self->layout ? self->layouts[self->layout].type.name : "";
}

bool view_layout_suits(const view_state *self, const record_type *type)
{
    size_t number = find_layout(self, type->name);
    layout_text main_table = view_layout_describe(self, 0);
    bool lists_fields = list_find(buffer_text(&main_table.columns), "fields") >= 0;
    layout_text_free(&main_table);
    return lists_fields || (number < self->layout_count && self->layouts[number].wanted.columns);
}

size_t view_layout_count(const view_state *self)
{
    return self->layout_count;
}

void view_layout_offer(const view_state *self, buffer *out)
{
    const stored_layout *table = &self->layouts[self->layout];
    column *all = NULL;
    size_t count = 0;
    if (self->layout)
        parse_columns(self, "id, type, owner, observers, fields", &all, &count, NULL);
    for (const column *each = columns_of(self->view->rows); !self->layout && each->key[0]; each++)
        *PUSH(all, count) = *each;
    for (size_t i = 0; !self->layout && i < self->column_count; i++)
        if (strchr(self->columns[i].key, '.'))
            *PUSH(all, count) = self->columns[i];
    append_names(out, table, all, count);
    free(all);
}

static bool check_list(const view_state *self, const stored_layout *table, const char *list,
                       const session_mirror *session, pt_error *error)
{
    char item[2 * COLUMN_KEY_SIZE];
    column found;
    while (list_next(&list, item, sizeof item)) {
        const char *name = item + (*item == '-');
        bool known = *table->name ? type_column_find(table->name, name, &found, NULL)
                                  : column_find(self->view->rows, name, &found, NULL);
        if (known && !column_in_session(&found, session, error))
            return false;
    }
    return true;
}

bool view_layout_check(const view_state *self, const session_mirror *session, pt_error *error)
{
    for (size_t i = 0; i < self->layout_count; i++) {
        const stored_layout *table = &self->layouts[i];
        if (i > 0 && !record_type_named(session, table->name)) /* it may be another game's */
            continue;
        if (!check_list(self, table, table->wanted.columns, session, error) ||
            !check_list(self, table, table->wanted.sort, session, error))
            return false;
    }
    return true;
}
