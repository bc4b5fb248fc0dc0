#include "tui/map/controls.h"

#include "tui/map/map_state.h"
#include "tui/state/navigate.h"

#define ZOOM_FACTOR 1.5

/* NULL too until the map has had something to show. */
static map_state *shown_map(const dashboard *dash)
{
    map_state *map = map_state_of(dash);
    return map && map->port.scale > 0 ? map : NULL;
}

void map_click_record(dashboard *dash, size_t row)
{
    view_state *table = dashboard_view(dash);
    if (view_state_selection(table) && table->cursor == row)
        navigate_enter(dash);
    else
        view_state_select(table, row);
}

void map_zoom(dashboard *dash, int step)
{
    map_state *map = shown_map(dash);
    double dots[2];
    if (!map)
        return;
    viewport before = map->port;
    bool on_selection = viewport_project(&before, map->anchor, dots);
    viewport_zoom(&map->port, step > 0 ? ZOOM_FACTOR : 1 / ZOOM_FACTOR,
                  on_selection ? map->anchor : before.middle);
    if (map->choices.camera == CAMERA_FITS)
        map->choices.camera = CAMERA_FREE;
}

static void pan(dashboard *dash, size_t direction, int step)
{
    map_state *map = shown_map(dash);
    if (!map)
        return;
    viewport_pan(&map->port, direction, step);
    map->choices.camera = CAMERA_FREE;
}

void map_pan_across(dashboard *dash, int step)
{
    pan(dash, ACROSS, step);
}

void map_pan_up(dashboard *dash, int step)
{
    pan(dash, UP, step);
}

void map_step_plane(dashboard *dash, int step)
{
    map_state *map = map_state_of(dash);
    if (!map || map->scene.types.count == 0)
        return;
    if (!map->scene.types.has_z) {
        dashboard_message(dash, TONE_TEXT, "These positions have only x and y");
        return;
    }
    map->port.plane = (map_plane)(((int)map->port.plane + PLANES + step) % PLANES);
    map->choices.chose_plane = true;
    map_state_refit(map);
}

/* Pressed again while records are still outside, it takes in the outliers too. */
void map_fit(dashboard *dash)
{
    map_state *map = map_state_of(dash);
    if (!map)
        return;
    map->choices.fits_outliers = map->choices.camera == CAMERA_FITS && map->outside > 0;
    map->choices.camera = CAMERA_FITS;
    map_state_refit(map);
}

void map_toggle_follow(dashboard *dash)
{
    map_state *map = shown_map(dash);
    if (map && map->choices.camera == CAMERA_FOLLOWS)
        map->choices.camera = CAMERA_FREE;
    else if (map && map->selection)
        map->choices.camera = CAMERA_FOLLOWS;
    else if (map)
        dashboard_message(dash, TONE_TEXT, "Select a record on the map to follow first");
}

void map_toggle_trails(dashboard *dash)
{
    map_state *map = map_state_of(dash);
    if (!map)
        return;
    map->choices.trails = !map_state_has_trails(map, dash);
    map->choices.chose_trails = true;
    if (map->choices.trails)
        playback_check_history(dash);
}

void map_next_peer(dashboard *dash)
{
    map_state *map = map_state_of(dash);
    const session_mirror *session = dashboard_shown(dash);
    if (!map)
        return;
    const mirror_peer *peer = mirror_find_peer(session, map->choices.peer);
    peer = peer && id_map_next(peer) ? id_map_next(peer) : id_map_first(&session->peers);
    if (peer)
        map->choices.peer = peer->entry.id;
    else
        dashboard_message(dash, TONE_TEXT, "The session has no peers");
}

void map_toggle_peer(dashboard *dash)
{
    map_state *map = map_state_of(dash);
    if (!map)
        return;
    pt_id owner = dashboard_selected_peer(dash);
    if (map->choices.peer)
        map->choices.peer = 0;
    else if (mirror_find_peer(dashboard_shown(dash), owner))
        map->choices.peer = owner;
    else
        map_next_peer(dash);
}
