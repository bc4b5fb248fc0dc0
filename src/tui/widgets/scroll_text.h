/* Text that runs down an area and may be longer than it: a detail, the help, a dialog's message.
 * It is written afresh for each picture, and the lines that are out of sight are only counted. */
#ifndef TUI_WIDGETS_SCROLL_TEXT_H
#define TUI_WIDGETS_SCROLL_TEXT_H

#include "tui/widgets/line_writer.h"

enum { PAGE_WIDE = 150 }; /* columns, from which two things go side by side */

typedef struct page {
    terminal *screen;
    area within;     /* with no height, the page only counts lines */
    int top;         /* the first line in sight */
    int lines;       /* written so far */
    int label_width; /* for page_entry() */
} page;

line_writer page_line(page *self);
/* A blank line, unless it is the first, and a rule with a title. */
void page_heading(page *self, const char *title);
/* Text that wraps. */
void page_text(page *self, tone style, const char *text);
/* A label, and beside it text that wraps. */
void page_entry(page *self, const char *label, tone style, const char *text);
/* The column where that text starts. */
int page_indent(const page *self);
/* Like page_entry(), but it takes the text out of a buffer, which it leaves empty for the next. */
void page_take(page *self, const char *label, tone style, buffer *text);

/* Gives the right half of a wide page to `beside`, and returns that. Of a narrow one it returns
 * the page itself. Call page_join() with the result once both are written. */
page *page_split(page *self, page *beside);
void page_join(page *self, const page *beside);

/* How many lines text takes when it wraps at `width`. */
int page_measure(const char *text, int width);
/* Covers an area with text that wraps, inside a margin of one column. */
void page_block(terminal *screen, area within, tone style, const char *text);

#endif
