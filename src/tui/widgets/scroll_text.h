/* Text that runs down an area and may be longer than it: a detail, the help, a dialog's message.
 * It is written afresh for each picture, and the lines that are out of sight are only counted. */
#ifndef TUI_WIDGETS_SCROLL_TEXT_H
#define TUI_WIDGETS_SCROLL_TEXT_H

#include "tui/widgets/line_writer.h"

enum { SCROLL_TEXT_WIDE = 150 }; /* columns, from which two things go side by side */

typedef struct scroll_text {
    terminal *screen;
    area within;     /* with no height, the page only counts lines */
    int top;         /* the first line in sight */
    int lines;       /* written so far */
    int label_width; /* for page_entry() */
} scroll_text;

line_writer scroll_text_line(scroll_text *self);
/* A blank line, unless it is the first, and a rule with a title. */
void scroll_text_heading(scroll_text *self, const char *title);
/* Text that wraps. */
void scroll_text_paragraph(scroll_text *self, tone style, const char *text);
/* A label, and beside it text that wraps. */
void scroll_text_entry(scroll_text *self, const char *label, tone style, const char *text);
/* The column where that text starts. */
int scroll_text_indent(const scroll_text *self);
/* Like page_entry(), but it takes the text out of a buffer, which it leaves empty for the next. */
void scroll_text_take_entry(scroll_text *self, const char *label, tone style, buffer *text);

/* Gives the right half of a wide page to `beside`, and returns that. Of a narrow one it returns
 * the page itself. Call page_join() with the result once both are written. */
scroll_text *scroll_text_split(scroll_text *self, scroll_text *beside);
void scroll_text_join(scroll_text *self, const scroll_text *beside);

/* How many lines text takes when it wraps at `width`. */
int scroll_text_height(const char *text, int width);
/* Covers an area with text that wraps, inside a margin of one column. */
void scroll_text_block(terminal *screen, area within, tone style, const char *text);

#endif
