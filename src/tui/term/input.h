/* One thing that the user did at the terminal. */
#ifndef TUI_TERM_INPUT_H
#define TUI_TERM_INPUT_H

#include "tui/term/keystroke.h"

typedef enum input_kind {
    INPUT_KEY,
    INPUT_CLICK,
    INPUT_WHEEL,
    INPUT_PASTE, /* a long paste comes as several */
    INPUT_OTHER
} input_kind;

typedef struct input {
    input_kind kind;
    keystroke key; /* for the wheel, PRESS_UP or PRESS_DOWN */
    int x, y;
    const char *text; /* of a paste: UTF-8 with no controls, valid until the next input */
} input;

#endif
