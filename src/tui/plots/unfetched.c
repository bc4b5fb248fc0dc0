#include "tui/plots/unfetched.h"

static fixed_text progress_text(const dashboard *self, bool is_running, double progress)
{
    if (dashboard_client_state(self) != CLIENT_LIVE ||
        (!is_running && *self->playback.past->trouble.text))
        return text_printf("not fetched");
    return text_printf("fetching %d%%", (int)(progress * 100));
}

fixed_text unfetched_figures_text(const dashboard *self)
{
    const figure_cache *cache = &self->playback.past->figures;
    return progress_text(self, cache->running, cache->progress);
}

fixed_text unfetched_spans_text(const dashboard *self, const span_cache *cache)
{
    if (cache->is_full)
        return text_printf("past history_mib");
    return progress_text(self, cache->running,
                         cache->running ? history_fetch_progress(cache->running) : 0);
}

bool unfetched_shows(time_range missing)
{
    return !range_is_empty(missing) && missing.to_ms - missing.from_ms >= HISTORY_GAP_MS / 2;
}

bool unfetched_draw(const time_axis *axis, time_range missing, const char *text, line_writer line)
{
    if (!unfetched_shows(missing))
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
