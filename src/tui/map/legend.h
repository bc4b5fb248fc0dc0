/* The text around the map: its types and their counts, its modes, and the selected record. */
#ifndef TUI_MAP_LEGEND_H
#define TUI_MAP_LEGEND_H

#include "tui/map/map_state.h"

/* Call these after markers_draw(). */
void legend_draw_modes(dashboard *dash, const map_state *map, line_writer line);
/* The types and the selected record: beside a wide map, or on a line each. */
void legend_draw_panel(dashboard *dash, map_state *map, area panel);
void legend_draw_lines(dashboard *dash, map_state *map, line_writer types, line_writer selected);

#endif
