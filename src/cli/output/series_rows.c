#include "cli/output/series_rows.h"

#include <stdio.h>

#include "app/xalloc.h"
#include "base/util.h"
#include "cli/output/output.h"
#include "console/export/csv.h"
#include "console/export/export_table.h"
#include "console/export/json.h"
#include "console/text/text_width.h"
#include "console/text/time_spec.h"
#include "wire/value_json.h"

enum { TIME_WIDTH = 19, MIN_WIDTH = 8 };

static json_t *values_of(const series_rows *self, const cell_source *at)
{
    json_t *values = xcheck(json_object());
    buffer scratch = {0};
    for (size_t i = 0; i < self->names->count; i++) {
        pt_value value = export_value(&self->columns[i], at, &scratch);
        json_object_set_new(values, self->names->items[i],
                            value_json(&value, NULL, NON_FINITE_AS_NULL));
    }
    buffer_free(&scratch);
    return values;
}

/* With no row, it prints the titles. */
static void print_text(const series_rows *self, int64_t time_ms, const cell_source *at)
{
    buffer line = {0}, cell = {0};
    if (at)
        time_spec_format(&line, time_ms);
    else
        buffer_printf(&line, "%-*s", TIME_WIDTH, "TIME");
    for (const column *of = self->columns; of < self->columns + self->names->count; of++) {
        buffer_truncate(&cell, 0);
        if (at)
            column_format(of, at, &cell);
        const char *text = at ? buffer_text(&cell) : of->title;
        bool is_padded = of->align_right || of + 1 < self->columns + self->names->count;
        size_t width = is_padded ? MAX(MAX(of->width, MIN_WIDTH), text_width(of->title)) : 0;
        buffer_puts(&line, "  ");
        text_append_fitted(&line, text, MAX(width, text_width(text)), of->align_right);
    }
    buffer_puts(&line, "\n");
    print_buffer(&line);
    buffer_free(&cell);
}

static void print_csv(const series_rows *self, json_t *row)
{
    buffer line = {0};
    if (self->count == 0) {
        buffer_puts(&line, "time");
        for (size_t i = 0; i < self->names->count; i++) {
            buffer_puts(&line, ",");
            csv_append_text(&line, self->names->items[i]);
        }
        buffer_puts(&line, "\r\n");
    }
    csv_append_cell(&line, json_object_get(row, "time"));
    for (size_t i = 0; i < self->names->count; i++) {
        buffer_puts(&line, ",");
        csv_append_cell(&line, json_object_get(self->values, self->names->items[i]));
    }
    buffer_puts(&line, "\r\n");
    print_buffer(&line);
}

static void print_data(const series_rows *self, int64_t time_ms)
{
    json_t *row = xcheck(json_pack("{s:o}", "time", time_json(time_ms)));
    if (self->form == FORM_CSV) {
        print_csv(self, row);
        json_decref(row);
        return;
    }
    buffer line = {0};
    json_object_update_missing(row, self->values);
    buffer_puts(&line, self->count ? "" : "[");
    json_append_element(&line, row, self->count == 0);
    print_buffer(&line);
}

void series_rows_print(series_rows *self, int64_t time_ms, const cell_source *at)
{
    json_t *values = values_of(self, at);
    bool is_repeat = json_equal(values, self->values);
    json_decref(self->values);
    self->values = values;
    if (is_repeat && self->only_changes)
        return;
    if (self->form == FORM_TEXT && self->count == 0)
        print_text(self, 0, NULL);
    if (self->form == FORM_TEXT)
        print_text(self, time_ms, at);
    else
        print_data(self, time_ms);
    self->count++;
}

void series_rows_finish(series_rows *self)
{
    if (self->count && self->form == FORM_JSON)
        puts("]");
    json_decref(self->values);
}
