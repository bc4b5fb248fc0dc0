#include "tui/map/axes.h"

#include <math.h>
#include <stdio.h>

#include "base/util.h"

enum { LEAST_GAP_ACROSS = 18, LEAST_GAP_UP = 12 }; /* between ticks, in dots */
enum { MOST_TICKS = 128, LABEL_SIZE = 32, MOST_PLAIN_DIGITS = 7 };

typedef struct tick {
    int dot;
    char label[LABEL_SIZE];
} tick;

typedef struct ticks {
    tick items[MOST_TICKS];
    size_t count;
} ticks;

/* The least of 1, 2, 5, 10, 20 and so on that is at least `least`. */
static double round_step(double least)
{
    double power = pow(10, floor(log10(least)));
    return power * (least <= power ? 1 : least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
}

static void format_tick(char out[LABEL_SIZE], double value, double step)
{
    int last_digit = (int)floor(log10(step) + 1e-9);
    int first_digit = value == 0 ? 0 : (int)floor(log10(fabs(value)) + 1e-9);
    if (first_digit >= MOST_PLAIN_DIGITS && last_digit >= 4)
        snprintf(out, LABEL_SIZE, "%.*g", MIN(first_digit - last_digit + 1, 15), value);
    else
        snprintf(out, LABEL_SIZE, "%.*f", MIN(MAX(-last_digit, 0), 9), value == 0 ? 0 : value);
}

static void find_ticks(const viewport *port, size_t direction, ticks *out)
{
    int size = port->size[direction];
    int gap = MAX(direction == ACROSS ? LEAST_GAP_ACROSS : LEAST_GAP_UP, size / (MOST_TICKS / 2));
    double step = round_step(gap * port->scale);
    double start = viewport_to_world(port, direction, 0);
    double end = viewport_to_world(port, direction, size);
    double first = ceil(MIN(start, end) / step);
    projection onto = viewport_projection(port);
    out->count = 0;
    for (int i = 0; i < MOST_TICKS && (first + i) * step <= MAX(start, end); i++) {
        double dot = project_axis(&onto, direction, (first + i) * step);
        if (dot < 0 || dot >= size)
            continue;
        out->items[out->count].dot = (int)dot;
        format_tick(out->items[out->count++].label, (first + i) * step, step);
    }
}

int axes_label_width(const viewport *port)
{
    ticks up;
    int width = 0;
    find_ticks(port, UP, &up);
    for (size_t i = 0; i < up.count; i++)
        width = MAX(width, text_columns(up.items[i].label));
    return width;
}

static void draw_vertical(const ticks *up, area left)
{
    const tick *end = up->items + up->count;
    for (int y = 0; y < left.height; y++) {
        const tick *found = up->items;
        while (found < end && found->dot / CANVAS_DOTS_DOWN != y)
            found++;
        bool has_tick = found < end && y > 0; /* the axis's name is there */
        line_writer line = line_writer_at(left, y);
        line_writer_cell(&line, TONE_LABEL, has_tick ? found->label : "", left.width - 1, true);
        line_writer_text(&line, TONE_FAINT, has_tick ? glyph("┤", "+") : glyph("│", "|"));
    }
}

/* `below` starts `indent` columns to the left of the plot. */
static void draw_horizontal(const ticks *across, area below, int indent)
{
    line_writer rule = line_writer_at(below, 0), labels = line_writer_at(below, 1);
    line_writer_skip(&rule, indent - 1);
    line_writer_text(&rule, TONE_FAINT, glyph("└", "+"));
    line_writer_fill(rule, TONE_FAINT, glyph("─", "-"));
    for (const tick *each = across->items; each < across->items + across->count; each++) {
        line_writer mark = rule;
        line_writer_skip(&mark, each->dot / CANVAS_DOTS_ACROSS);
        int width = text_columns(each->label), start = mark.x - width / 2;
        line_writer_text(&mark, TONE_FAINT, glyph("┬", "+"));
        if (start <= labels.x || start + width > labels.end)
            continue;
        line_writer_skip(&labels, start - labels.x);
        line_writer_text(&labels, TONE_LABEL, each->label);
    }
}

static void draw_grid(const ticks *across, const ticks *up, canvas *plot)
{
    for (size_t i = 0; i < across->count; i++) {
        for (size_t j = 0; j < up->count; j++) {
            int x = across->items[i].dot, y = up->items[j].dot;
            if (!canvas_cell_at(plot, x / CANVAS_DOTS_ACROSS, y / CANVAS_DOTS_DOWN)->dots)
                canvas_dot(plot, x, y, TONE_FAINT);
        }
    }
}

void axes_draw(const viewport *port, canvas *plot, int label_width, bool with_grid)
{
    ticks across, up;
    area left = plot->within, below = plot->within;
    find_ticks(port, ACROSS, &across);
    find_ticks(port, UP, &up);
    left.width = label_width + 1;
    left.x = below.x -= left.width;
    below.y += below.height;
    below.width += left.width;
    below.height = AXES_LINES;
    draw_vertical(&up, left);
    draw_horizontal(&across, below, left.width);
    terminal_put(left.screen, left.x + label_width, left.y, TONE_TITLE,
                 axis_name(plane_axis(port->plane, UP)), 1);
    terminal_put(below.screen, below.x + below.width - 2, below.y, TONE_TITLE,
                 text_printf(" %s", axis_name(plane_axis(port->plane, ACROSS))).text, 2);
    if (with_grid && os_locale_is_utf8()) /* in ASCII it could not be told from a trail */
        draw_grid(&across, &up, plot);
}
