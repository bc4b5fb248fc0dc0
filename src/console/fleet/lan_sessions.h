/* Sessions that a search of the LAN has found, as rows among the fleet's. */
#ifndef CONSOLE_FLEET_LAN_SESSIONS_H
#define CONSOLE_FLEET_LAN_SESSIONS_H

#include "console/fleet/fleet.h"
#include "peertop/discover.h"

/* Whether a found session has a row already, as one that the fleet is linked to. */
typedef bool (*nearby_known)(const fleet *owner, const pt_found *found);

/* Makes the rows that are `on_lan` match the search; with NULL, removes them. True if any has
 * changed. */
bool lan_sessions_list(id_map *rows, const pt_search *search, nearby_known known,
                       const fleet *owner);

#endif
