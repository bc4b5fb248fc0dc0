/* The map's labelled axes, and the grid of dots where their ticks cross. */
#ifndef TUI_MAP_AXES_H
#define TUI_MAP_AXES_H

#include "tui/map/viewport.h"
#include "tui/widgets/canvas.h"

enum { AXES_LINES = 2 }; /* below the plot */

/* The width of the widest label of the vertical axis. */
int axes_label_width(const viewport *port);
/* Draws to the left of the canvas, in `label_width` columns and one more, and below it. */
void axes_draw(const viewport *port, canvas *plot, int label_width, bool with_grid);

#endif
