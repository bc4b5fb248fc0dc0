#include "tui/chrome/timeline.h"

#include <stdlib.h>

#include "console/text/format.h"

/* Where two fall in one column, the later in this list is shown. */
typedef enum sign { SIGN_QUIET, SIGN_GAP, SIGN_EVENT, SIGN_ALERT, SIGN_MARK, SIGN_HERE } sign;

enum { THOUSANDTHS = 1000 };

typedef struct ruler {
    int64_t first_ms, length_ms;
    int width;
    sign *signs;
} ruler;

static int column_at(const ruler *self, int64_t time_ms)
{
    int64_t offset_ms = MAX(0, MIN(time_ms - self->first_ms, self->length_ms));
    return (int)(offset_ms * (self->width - 1) / self->length_ms);
}

static void put_sign(ruler *self, int column_number, sign wanted)
{
    self->signs[column_number] = MAX(self->signs[column_number], wanted);
}

static void put_history(ruler *self, const history *past)
{
    for (size_t i = 0; i < past->count; i++) {
        const block *one = &past->blocks[i];
        if (one->flags & BLOCK_NEWS)
            put_sign(self, column_at(self, one->last_ms),
                     one->flags & BLOCK_ALERT ? SIGN_ALERT : SIGN_EVENT);
        if (!history_gap_before(past, i))
            continue;
        for (int at = column_at(self, one[-1].last_ms); at < column_at(self, one->first_ms); at++)
            put_sign(self, at, SIGN_GAP);
    }
}

static void click(dashboard *self, size_t share)
{
    const history *past = playback_history(self);
    if (playback_check_history(self))
        playback_goto(self,
                      history_first_ms(past) + (history_last_ms(past) - history_first_ms(past)) *
                                                   (int64_t)share / THOUSANDTHS);
}

static void draw_clock(line_writer *line, int64_t time_ms, bool at_end)
{
    buffer text = {0};
    format_clock(&text, time_ms);
    int width = (int)text.size + 1;
    line_writer place = at_end ? line_writer_split_end(line, width) : *line;
    line_writer_cell(&place, TONE_FAINT, buffer_text(&text), width, at_end);
    line_writer_skip(line, at_end ? 0 : width);
    buffer_free(&text);
}

void timeline_draw(dashboard *self, line_writer line)
{
    static const struct {
        const char *unicode, *ascii;
        tone style;
    } styles[] = {{"─", "-", TONE_FAINT}, {" ", " ", TONE_FAINT},   {"•", "o", TONE_LABEL},
                  {"!", "!", TONE_BAD},   {"M", "M", TONE_CHANGED}, {"█", "#", TONE_TITLE}};
    const history *past = playback_history(self);
    ruler scale = {.first_ms = history_first_ms(past)};
    scale.length_ms = MAX(history_last_ms(past) - scale.first_ms, 1);
    draw_clock(&line, scale.first_ms, false);
    draw_clock(&line, history_last_ms(past), true);
    scale.width = line_writer_room(&line);
    if (scale.width < 2)
        return;
    scale.signs = xcheck(calloc((size_t)scale.width, sizeof(sign)));
    put_history(&scale, past);
    if (self->playback.mark && self->playback.mark_ms >= scale.first_ms)
        put_sign(&scale, column_at(&scale, self->playback.mark_ms), SIGN_MARK);
    put_sign(&scale, column_at(&scale, playback_moment_ms(self)), SIGN_HERE);
    for (int i = 0; i < scale.width; i++) {
        sign shown = scale.signs[i];
        dashboard_add_clickable(self, &line, line.x + 1, click,
                                (size_t)(i * THOUSANDTHS / (scale.width - 1)));
        line_writer_text(&line, styles[shown].style,
                         glyph(styles[shown].unicode, styles[shown].ascii));
    }
    free(scale.signs);
}
