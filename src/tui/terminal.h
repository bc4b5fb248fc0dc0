/* The terminal: taking it over, reading keys and clicks, and putting text on it. All use of curses
 * is behind this header. */
#ifndef TUI_TERMINAL_H
#define TUI_TERMINAL_H

#include "tui/keystroke.h"
#include "tui/theme.h"

typedef struct terminal terminal;

typedef struct area {
    int x, y, width, height;
} area;

typedef enum input_kind { INPUT_KEY, INPUT_CLICK, INPUT_WHEEL, INPUT_OTHER } input_kind;

typedef struct input {
    input_kind kind;
    keystroke key; /* for the wheel, PRESS_UP or PRESS_DOWN */
    int x, y;
} input;

/* NULL if there is no terminal, or one that cannot show a dashboard. */
terminal *terminal_open(const theme *colors, bool mouse, pt_error *error);
void terminal_close(terminal *self);

/* What to wait on for input. */
pt_socket terminal_socket(void);
/* Never waits: false if nothing has happened. A resize is INPUT_OTHER. */
bool terminal_read(input *out);
bool terminal_gone(void);
void terminal_ring(void);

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
void terminal_forget(void);

#endif
