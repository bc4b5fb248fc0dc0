/* Writing along one line of the screen. A pen never writes past its end, and makes text safe. */
#ifndef TUI_WIDGETS_LINE_WRITER_H
#define TUI_WIDGETS_LINE_WRITER_H

#include "tui/term/terminal.h"

enum { LINE_WRITER_GAP = 2 };

typedef struct line_writer {
    terminal *screen;
    int x, y;
    int end; /* the first column that is not its own */
} line_writer;

/* These cut lines off an area, as many as it has, and give them as a new one. */
area area_take_top(area *from, int lines);
area area_take_bottom(area *from, int lines);
/* The same with columns, leaving a gutter between the two. */
area area_take_right(area *from, int width);
/* The area without `margin` columns on each side. */
area area_inset(area whole, int margin);

/* A pen at the start of a line of an area. For a line outside the area, it has no room. */
line_writer line_writer_at(terminal *screen, area within, int line);
int line_writer_room(const line_writer *self);

void line_writer_text(line_writer *self, tone style, const char *text);
void line_writer_printf(line_writer *self, tone style, const char *format, ...) PT_PRINTF(3, 4);
/* Takes exactly `width` columns, or what is left. */
void line_writer_cell(line_writer *self, tone style, const char *text, int width, bool align_right);
void line_writer_skip(line_writer *self, int width);
/* Repeats a character of one column to the end. */
void line_writer_fill(line_writer *self, tone style, const char *character);
/* Gives the last `width` columns to a new pen. */
line_writer line_writer_split_end(line_writer *self, int width);
/* Writes at the far end, and gives up those columns and a gap before them. */
void line_writer_at_end(line_writer *self, tone style, const char *text);
/* "label value" and a gap; or nothing, if there is not room for both. */
void line_writer_labelled(line_writer *self, const char *label, tone style, const char *value,
                          int gap);
/* Writes a key and what it does, such as "Enter Run", if there is a key and room for both. */
void line_writer_hint(line_writer *self, const char *key, const char *label);
/* A line to the end with a title in it. */
void line_writer_rule(line_writer *self, const char *title);

/* The first where the terminal has UTF-8, else the second. */
const char *glyph(const char *unicode, const char *ascii);
int text_columns(const char *text);

#endif
