/* The terminal: taking it over, reading keys and clicks, and putting text on it. All use of curses
 * is behind this header, and only terminal_close() and a suspension wait for the terminal. */
#ifndef TUI_TERM_TERMINAL_H
#define TUI_TERM_TERMINAL_H

#include "tui/term/input.h"
#include "tui/term/theme.h"

typedef struct terminal terminal;

/* A rectangle of the screen. */
typedef struct area {
    terminal *screen;
    int x, y, width, height;
} area;

/* NULL if there is no terminal, or one that cannot show a dashboard. */
terminal *terminal_open(const theme *colors, bool mouse, pt_error *error);
void terminal_close(terminal *self);

/* What to wait on for input. */
pt_socket terminal_socket(void);
/* Sends waiting output, and follows resizes, Ctrl+Z and `fg`. True if a new picture is needed. Call
 * it within terminal_patience_ms(), and then terminal_read(). */
bool terminal_update(terminal *self);
uint64_t terminal_timeout_ms(const terminal *self);
/* False if there is nothing to act on. */
bool terminal_read(terminal *self, input *out);
bool terminal_hung_up(void);
void terminal_bell(terminal *self);

/* Starts a blank picture and gives its size. The user sees nothing until terminal_show(). */
area terminal_begin(terminal *self);
/* From now on, text is drawn dim and without colour, or as usual again. */
void terminal_dim(terminal *self, bool dimmed);
/* Makes the text safe, fits it to `width` columns, and draws it. */
void terminal_put_fitted(terminal *self, int x, int y, tone style, const char *text, int width,
                         bool align_right);
/* The same with no padding. Returns the columns taken. */
int terminal_put(terminal *self, int x, int y, tone style, const char *text, int width);
void terminal_place_cursor(terminal *self, int x, int y);
void terminal_show(terminal *self);
/* Makes the next terminal_show() write everything, in case another program has written here. */
void terminal_invalidate(void);

#endif
