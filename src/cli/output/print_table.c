#include "cli/output/print_table.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "app/xalloc.h"
#include "cli/output/csv.h"
#include "cli/output/json.h"
#include "cli/output/output.h"
#include "console/text/text_width.h"

enum { WIDEST_PADDING = 48 }; /* one long name is printed whole, but does not widen every row */

typedef struct layout {
    column *columns;
    size_t *widths;
    size_t count;
} layout;

/* A null row is the titles. */
static const char *cell_text(const column *of, const cell_source *at, buffer *scratch)
{
    buffer_truncate(scratch, 0);
    if (at->row)
        column_format(of, at, scratch);
    return at->row ? buffer_text(scratch) : of->title;
}

static void measure(layout *table, const cell_source *at, buffer *scratch)
{
    for (size_t i = 0; i < table->count; i++) {
        size_t width = text_width(cell_text(&table->columns[i], at, scratch));
        table->widths[i] = MAX(table->widths[i], MIN(width, WIDEST_PADDING));
    }
}

static void print_row(layout *table, const cell_source *at, buffer *scratch)
{
    buffer line = {0};
    for (size_t i = 0; i < table->count; i++) {
        const column *of = &table->columns[i];
        const char *text = cell_text(of, at, scratch);
        size_t width = text_width(text);
        if (i + 1 < table->count || of->align_right)
            width = MAX(width, table->widths[i]);
        buffer_puts(&line, i ? "  " : "");
        text_append_fitted(&line, text, width, of->align_right);
    }
    puts(buffer_text(&line));
    buffer_free(&line);
}

static void each_line(layout *table, const sorted_rows *rows, cell_source at,
                      void (*handle)(layout *, const cell_source *, buffer *))
{
    buffer scratch = {0};
    for (size_t i = 0; i <= rows->count; i++) {
        at.row = i ? rows->rows[i - 1].row : NULL;
        handle(table, &at, &scratch);
    }
    buffer_free(&scratch);
}

static void warn_if_absent(const column *wanted, const session_mirror *session)
{
    pt_error why;
    if (!column_in_session(wanted, session, &why))
        notify("%s", why.text);
}

static void print_text(const char *columns, row_kind kind, const sorted_rows *rows, cell_source at)
{
    layout table = {0};
    size_t listed_count;
    columns_parse(kind, columns, &table.columns, &listed_count, NULL);
    /* A single reading has no history to draw. */
    for (size_t i = 0; i < listed_count; i++)
        if (strcmp(table.columns[i].key, "history") != 0)
            table.columns[table.count++] = table.columns[i];
    for (size_t i = 0; i < table.count; i++)
        warn_if_absent(&table.columns[i], at.session);
    table.widths = xcheck(calloc(table.count + 1, sizeof *table.widths));
    each_line(&table, rows, at, measure);
    each_line(&table, rows, at, print_row);
    free(table.widths);
    free(table.columns);
}

/* Row by row, so that a large table is never in memory twice. */
static void print_array(row_kind kind, const sorted_rows *rows, cell_source at)
{
    fputs("[", stdout);
    for (size_t i = 0; i < rows->count; i++) {
        at.row = rows->rows[i].row;
        fputs(i ? ",\n " : "", stdout);
        write_json(json_of_row(kind, &at));
    }
    puts("]");
}

static void print_csv(row_kind kind, const sorted_rows *rows, cell_source at)
{
    csv_print_titles(kind, at.session);
    for (size_t i = 0; i < rows->count; i++) {
        at.row = rows->rows[i].row;
        csv_print_row(kind, &at);
    }
}

void print_table(const profile *settings, const session_mirror *session, row_kind kind,
                 const filter *only, table_form form)
{
    const profile_table fixed = {kind == ROWS_BANS ? BAN_COLUMNS : ADMIN_COLUMNS, "id"};
    const profile_table *chosen = kind == ROWS_PEERS     ? &settings->peers
                                  : kind == ROWS_RECORDS ? &settings->records
                                                         : &fixed;
    cell_source at = {.session = session, .hide_addresses = settings->hide_addresses};
    sort_order order;
    sorted_rows rows = {0};
    sort_parse(kind, form == FORM_TEXT ? chosen->sort : "id", &order, NULL);
    if (!strstr(chosen->columns, order.by.key))
        warn_if_absent(&order.by, session);
    sorted_rows_build(&rows, kind, at, only, &order);
    if (form == FORM_JSON)
        print_array(kind, &rows, at);
    else if (form == FORM_CSV)
        print_csv(kind, &rows, at);
    else
        print_text(chosen->columns, kind, &rows, at);
    sorted_rows_free(&rows);
}
