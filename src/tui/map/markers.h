/* Draws the map's records: their trails, their glyphs or dots, and their labels. */
#ifndef TUI_MAP_MARKERS_H
#define TUI_MAP_MARKERS_H

#include "tui/map/map_state.h"
#include "tui/widgets/canvas.h"

/* Also makes them clickable, and sets the map's `outside`, `off_plane` and `as_dots`. */
void markers_draw(dashboard *dash, map_state *map, canvas *plot);
/* Whether any type was last drawn as dots. */
bool markers_have_dots(const map_state *map);

#endif
