/* Keeps rows for the sessions that a LAN search finds, in the same map as the fleet's own rows. */
#ifndef CONSOLE_FLEET_LAN_SESSIONS_H
#define CONSOLE_FLEET_LAN_SESSIONS_H

#include "console/fleet/fleet.h"
#include "peertop/discover.h"

/* Whether the fleet already has a client for a session that the search found. */
typedef bool (*lan_session_known)(const fleet *sessions, const pt_found *found);

/* Updates the `on_lan` rows to match the search; if `search` is NULL, removes them. Returns true if
 * any changed. */
bool lan_sessions_list(id_map *rows, const pt_search *search, lan_session_known known,
                       const fleet *sessions);

#endif
