#include "tui/views/field_history.h"

#include <inttypes.h>
#include <math.h>

#include "console/text/format.h"
#include "tui/state/display.h"
#include "tui/widgets/chart.h"
#include "wire/value.h"

static void format_number(buffer *out, double number)
{
    buffer_printf(out, fabs(number) >= 1e4 && fabs(number) < 1e8 ? "%.0f" : "%.4g", number);
}

static void write_changes(const value_series_line *line, const pt_field *field, scroll_text *out)
{
    buffer clock = {0}, text = {0};
    scroll_text_heading(out, "Its latest values, newest first, and since when");
    for (size_t i = line->change_count; i-- > 0;) {
        format_clock(&clock, line->changes[i].time_ms);
        value_format(&text, &line->changes[i].value, field->choices, VALUE_EXACT);
        out->label_width = MAX(out->label_width, (int)clock.size);
        scroll_text_take_entry(out, buffer_text(&clock), TONE_TEXT, &text);
        buffer_free(&clock);
    }
}

void field_history_write(dashboard *self, const mirror_record *record, size_t field,
                         scroll_text *out)
{
    const pt_field *about = &record->type->fields[field];
    buffer text = {0};
    buffer_printf(&text, "%s of %s %" PRIu64 ": ", about->name, record->type->name,
                  record->entry.id);
    display_field(&text, self, record, field, true);
    scroll_text_heading(out, buffer_text(&text));
    buffer_free(&text);
    if (display_hides(self, about->name))
        return;
    const value_series *past = playback_series(self, TABLE_RECORDS, record->entry.id);
    if (about->kind == PT_INT || about->kind == PT_UINT || about->kind == PT_FLOAT)
        chart_write(out, past, field,
                    (chart_style){format_number, .height = MAX(6, out->within.height / 3)});
    write_changes(&past->lines[field], about, out);
}
