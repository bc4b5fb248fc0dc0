/* What the map's keys do. Each does nothing while another view is open. */
#ifndef TUI_MAP_CONTROLS_H
#define TUI_MAP_CONTROLS_H

#include "tui/state/dashboard.h"

/* A step of 1 is in, right, up, or the next; -1 is the opposite. */
void map_zoom(dashboard *dash, int step);
void map_pan_across(dashboard *dash, int step);
void map_pan_up(dashboard *dash, int step);
void map_step_plane(dashboard *dash, int step);

/* Selects a row of the view's list, or opens it if it is selected. */
void map_click_record(dashboard *dash, size_t row);
void map_fit(dashboard *dash);
void map_toggle_follow(dashboard *dash);
void map_toggle_trails(dashboard *dash);
/* Shows only what one peer observes: at first the selected record's owner. */
void map_toggle_peer(dashboard *dash);
void map_next_peer(dashboard *dash);

#endif
