/* Maps the theme's colours, which are xterm's 256, to those that the terminal has. */
#ifndef TUI_TERM_PALETTE_H
#define TUI_TERM_PALETTE_H

#include "tui/term/theme.h"

typedef struct palette {
    int indexed; /* how many colours have the same number as in xterm */
    bool direct; /* whether higher numbers mean 0xRRGGBB */
} palette;

/* The arguments are terminfo's `colors` and `CO`. The second is negative if it is absent. */
palette palette_of(int colors, int indexed);
/* Each returns the terminal's colour number, or STYLE_DEFAULT_COLOR if none is close. */
int palette_nearest(palette self, int color);
int palette_foreground(palette self, const theme_style *wanted);

#endif
