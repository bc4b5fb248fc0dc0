/* The arithmetic of the screen: which columns fit, where lines break, and how far a list scrolls.
 */
#ifndef TUI_WIDGETS_LAYOUT_H
#define TUI_WIDGETS_LAYOUT_H

#include "peertop/types.h"

enum { LAYOUT_GAP = 2 }; /* between columns */

typedef struct span {
    int least;  /* it is dropped rather than made narrower */
    int wanted; /* it grows to this if there is room */
    int priority;
    int width; /* the answer; 0 if it was dropped */
} span;

/* Drops the lowest priorities until the rest fit, and shares out what is left. One always stays. */
void layout_columns(span *spans, size_t count, int room);

/* How many bytes of text, already made safe, go on a line. It breaks at a space if it can, and
 * takes at least one character. */
size_t layout_break(const char *text, int room);

/* The first row to show, as near to `top` as keeps the cursor in sight and the window full. */
size_t layout_scroll(size_t top, size_t cursor, size_t count, size_t height);

#endif
