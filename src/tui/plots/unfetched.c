#include "tui/plots/unfetched.h"

fixed_text unfetched_text(const dashboard *self, const history_fetch *running, bool is_full)
{
    if (is_full)
        return text_printf("past history_mib");
    if (dashboard_client_state(self) != CLIENT_LIVE ||
        (!running && *self->playback.past->trouble.text))
        return text_printf("not fetched");
    return text_printf("fetching %d%%", running ? (int)(history_fetch_progress(running) * 100) : 0);
}

bool unfetched_draw(const time_axis *axis, time_range missing, const char *text, line_writer line)
{
    if (range_is_empty(missing) || missing.to_ms - missing.from_ms < HISTORY_GAP_MS / 2)
        return false;
    int first = MAX(time_axis_column(axis, missing.from_ms), 0);
    int width = MIN(time_axis_column(axis, missing.to_ms), axis->columns - 1) - first + 1;
    line_writer shaded = line_writer_split_end(&line, axis->columns - first);
    shaded.end = MIN(shaded.end, shaded.x + width);
    line_writer_fill(shaded, TONE_FAINT, glyph("░", "?"));
    if (text_columns(text) + 2 <= width) {
        line_writer_skip(&shaded, (width - text_columns(text) - 2) / 2);
        line_writer_printf(&shaded, TONE_FAINT, " %s ", text);
    }
    return true;
}
