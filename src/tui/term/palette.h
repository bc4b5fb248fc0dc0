/* Fits the theme's colours, which are xterm's 256, to what the terminal has. */
#ifndef TUI_TERM_PALETTE_H
#define TUI_TERM_PALETTE_H

#include "tui/term/theme.h"

typedef struct palette {
    int indexed; /* how many of xterm's colours it has under their own numbers */
    bool direct; /* any greater number is 0xRRGGBB */
} palette;

/* From terminfo's `colors`, and its `CO`, which is negative if it is absent. */
palette palette_of(int colors, int indexed);
/* Each gives the terminal's number, or LOOK_DEFAULT_COLOR where it has nothing near. */
int palette_foreground(palette self, const theme_style *wanted);
int palette_background(palette self, const theme_style *wanted);

#endif
