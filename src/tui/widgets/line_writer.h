/* Draws text from left to right along one line of the screen. It never draws past the line's end,
 * and escapes control characters. Text that is cut or left out leaves an ellipsis. */
#ifndef TUI_WIDGETS_LINE_WRITER_H
#define TUI_WIDGETS_LINE_WRITER_H

#include "tui/widgets/layout.h"
#include "tui/widgets/text.h"

enum { LINE_WRITER_GAP = 2 }; /* after a hint, and before text at the right end */

typedef struct line_writer {
    terminal *screen;
    int x, y;
    int end;       /* the column after its last */
    bool has_text; /* it has drawn some, so there is a place for that ellipsis */
} line_writer;

/* Starts at the left of a line of an area. If the line is outside the area, it has no room. */
line_writer line_writer_at(area within, int line);
int line_writer_room(const line_writer *self);
/* Hands the last `width` columns over to a new writer. */
line_writer line_writer_split_end(line_writer *self, int width);

void line_writer_skip(line_writer *self, int width);
void line_writer_text(line_writer *self, tone style, const char *text);
void line_writer_printf(line_writer *self, tone style, const char *format, ...) PT_PRINTF(3, 4);
/* Pads or cuts the text to `width` columns, or to what is left of the line. */
void line_writer_cell(line_writer *self, tone style, const char *text, int width, bool align_right);
/* Draws at the right end, and shortens the line by that text and a gap. */
void line_writer_at_end(line_writer *self, tone style, const char *format, ...) PT_PRINTF(3, 4);
/* Draws "label value" and a gap. Returns false, with nothing drawn, if there is no room. */
bool line_writer_labelled(line_writer *self, const char *label, tone style, const char *value,
                          int gap);
/* Draws a key and what it does, such as "Enter Run", if there is a key and room for both. */
void line_writer_hint(line_writer *self, const char *key, const char *label);

/* These use up the rest of the line: with a one-column character, or a rule with a title in it. */
void line_writer_fill(line_writer line, tone style, const char *character);
void line_writer_rule(line_writer line, const char *title);

#endif
