#include "tui/plots/traffic_plot.h"

#include <math.h>

#include "console/table/traffic_columns.h"
#include "tui/plots/styles.h"
#include "tui/widgets/plot.h"

enum { LABELS_WIDTH = 9, SECOND_MS = 1000 };
#define NO_FIGURE "no figure in this minute"

void traffic_plot_draw(const session_mirror *session, const mirror_traffic *row, area within)
{
    const mirror_status *status = &session->status;
    int64_t last_ms = status->time_ms - (int64_t)(status->uptime_ms % SECOND_MS);
    time_axis axis = time_axis_fit(status->time_ms, MIRROR_HISTORY_SECONDS * (int64_t)SECOND_MS,
                                   MAX(within.width - LABELS_WIDTH, 1));
    plot drawn = plot_begin(&axis, &bytes_style, 1);
    for (int64_t age = MIRROR_HISTORY_SECONDS - 1; age >= 0; age--) {
        float bytes = row->history[MIRROR_HISTORY_SECONDS - 1 - age];
        plot_add(&drawn, last_ms - age * SECOND_MS, &(double){bytes < 0 ? NAN : bytes},
                 2 * (int64_t)SECOND_MS);
    }
    buffer title = {0};
    traffic_append_name(&title, session, row);
    buffer_puts(&title, ": bytes a second, in and out together");
    line_writer_rule(line_writer_at(within, 0), text_from(&title).text);
    plot_draw(&drawn, within, 1, within.height - 2);
    line_writer middle = line_writer_at(within, within.height / 2);
    line_writer_skip(&middle, LABELS_WIDTH + (axis.columns - text_columns(NO_FIGURE)) / 2);
    line_writer_text(&middle, TONE_FAINT, plot_is_empty(&drawn) ? NO_FIGURE : "");
    plot_draw_axis(&axis, within, within.height - 1, false);
    plot_free(&drawn);
}
