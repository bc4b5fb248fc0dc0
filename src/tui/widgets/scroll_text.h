/* Text that wraps and may be taller than its area, such as a detail, the help or a dialog. It is
 * written again for each frame, and lines that are scrolled out of view are only counted. */
#ifndef TUI_WIDGETS_SCROLL_TEXT_H
#define TUI_WIDGETS_SCROLL_TEXT_H

#include "tui/widgets/line_writer.h"

enum { SCROLL_TEXT_WIDE = 150 }; /* the width from which text is laid out in two columns */

typedef struct scroll_text {
    area within;     /* with a height of 0, nothing is drawn */
    int top;         /* the first visible line */
    int lines;       /* how many have been written */
    int label_width; /* for scroll_text_entry() */
    bool plain;      /* for the clipboard: nothing is wrapped, and a heading has no rule */
} scroll_text;

/* Adds a line, and returns a writer for it. */
line_writer scroll_text_line(scroll_text *self);
/* Adds a rule with a title, after a blank line unless it comes first. */
void scroll_text_heading(scroll_text *self, const char *format, ...) PT_PRINTF(2, 3);
/* Adds a paragraph. */
void scroll_text_printf(scroll_text *self, tone style, const char *format, ...) PT_PRINTF(3, 4);
/* Adds a label with text beside it, which starts at column scroll_text_indent(). */
void scroll_text_entry(scroll_text *self, const char *label, tone style, const char *text);
int scroll_text_indent(const scroll_text *self);
/* Like scroll_text_entry(), but then frees the buffer, which leaves it ready for reuse. */
void scroll_text_take_entry(scroll_text *self, const char *label, tone style, buffer *text);

/* If the area is wide, gives its right half to `beside` and returns that; otherwise returns
 * `self`. Pass the result to scroll_text_join() once both are written. */
scroll_text *scroll_text_split(scroll_text *self, scroll_text *beside);
void scroll_text_join(scroll_text *self, const scroll_text *beside);

/* Fills an area with wrapped text, inside a margin of one column. */
void scroll_text_block(area within, tone style, const char *text);
/* How many lines that text needs, in a block of this width. */
int scroll_text_height(const char *text, int width);

#endif
