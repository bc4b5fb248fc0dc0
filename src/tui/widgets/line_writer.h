/* Writing along one line of the screen. A pen never writes past its end, and makes text safe. */
#ifndef TUI_WIDGETS_LINE_WRITER_H
#define TUI_WIDGETS_LINE_WRITER_H

#include "tui/term/terminal.h"

enum { PEN_END_GAP = 2 };

typedef struct pen {
    terminal *screen;
    int x, y;
    int end; /* the first column that is not its own */
} pen;

/* These cut lines off an area, as many as it has, and give them as a new one. */
area area_take_top(area *from, int lines);
area area_take_bottom(area *from, int lines);
/* The same with columns, leaving a gutter between the two. */
area area_take_right(area *from, int width);
/* The area without `margin` columns on each side. */
area area_inset(area whole, int margin);

/* A pen at the start of a line of an area. For a line outside the area, it has no room. */
pen pen_at(terminal *screen, area within, int line);
int pen_room(const pen *self);

void pen_text(pen *self, tone style, const char *text);
void pen_printf(pen *self, tone style, const char *format, ...) PT_PRINTF(3, 4);
/* Takes exactly `width` columns, or what is left. */
void pen_cell(pen *self, tone style, const char *text, int width, bool align_right);
void pen_skip(pen *self, int width);
/* Repeats a character of one column to the end. */
void pen_fill(pen *self, tone style, const char *character);
/* Gives the last `width` columns to a new pen. */
pen pen_split_end(pen *self, int width);
/* Writes at the far end, and gives up those columns and a gap before them. */
void pen_at_end(pen *self, tone style, const char *text);
/* "label value" and a gap; or nothing, if there is not room for both. */
void pen_figure(pen *self, const char *label, tone style, const char *value, int gap);
/* A line to the end with a title in it. */
void pen_rule(pen *self, const char *title);

/* The first where the terminal has UTF-8, else the second. */
const char *glyph(const char *unicode, const char *ascii);
int text_columns(const char *text);

#endif
