#include "console/profile/view_tables.h"

#include <stdlib.h>

#include "app/xalloc.h"
#include "base/parse.h"
#include "config/options.h"
#include "console/filter/sorted_rows.h"

/* In the order of VIEW_TABLE_SECTIONS. */
static const row_kind kinds[] = {ROWS_EVENTS,  ROWS_JOINS,   ROWS_BANS, ROWS_SESSIONS,
                                 ROWS_PACKETS, ROWS_TRAFFIC, ROWS_PEERS};

static const option table_options[] = {
    {OPTION("columns", OPTION_LIST, profile_table, columns)},
    {OPTION("sort", OPTION_TEXT, profile_table, sort)},
    {0},
};

static bool check_columns(row_kind kind, const char *list, pt_error *error)
{
    column *parsed;
    size_t count;
    if (!*list)
        return fail(error, "columns is empty; list some, or remove the line for the default");
    bool ok = columns_parse(kind, list, &parsed, &count, error);
    free(parsed);
    return ok;
}

bool view_tables_read(profile *self, const ini_section *section, pt_error *error)
{
    int position = list_find(VIEW_TABLE_SECTIONS, section->kind);
    if (!self->view_tables)
        self->view_tables = xcalloc(COUNT(kinds), sizeof *self->view_tables);
    profile_table *table = &self->view_tables[position];
    if (!options_read(table_options, table, section, error))
        return false;
    if (table->columns && !check_columns(kinds[position], table->columns, error))
        return ini_blame(error, section, ini_find(section, "columns")->line);
    if (table->sort && !sort_parse(kinds[position], table->sort, &(sort_order){0}, error))
        return ini_blame(error, section, ini_find(section, "sort")->line);
    return true;
}

void view_tables_free(profile *self)
{
    for (size_t i = 0; self->view_tables && i < COUNT(kinds); i++)
        options_free(table_options, &self->view_tables[i]);
    free(self->view_tables);
}

void view_tables_write(const profile *self, buffer *out)
{
    char name[PT_MAX_NAME + 1];
    for (int i = 0; list_item(VIEW_TABLE_SECTIONS, i, name, sizeof name); i++) {
        if (!ini_find_section(&self->file, name))
            continue;
        buffer_printf(out, "\n[%s]\n", name);
        options_write(table_options, &self->view_tables[i], out);
    }
}

profile_table view_tables_find(const profile *self, const char *view, profile_table defaults)
{
    int position = list_find(VIEW_TABLE_SECTIONS, view);
    if (position < 0 || !self->view_tables)
        return defaults;
    const profile_table *own = &self->view_tables[position];
    return (profile_table){.columns = own->columns ? own->columns : defaults.columns,
                           .sort = own->sort ? own->sort : defaults.sort};
}
