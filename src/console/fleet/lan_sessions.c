#include "console/fleet/lan_sessions.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "app/xalloc.h"
#include "base/text.h"

/* Far above the ids of the fleet's own rows. */
#define FIRST_ID (UINT64_C(1) << 32)

typedef struct lan_row {
    fleet_row row;
    pt_found found;
    bool still_there;
} lan_row;

static lan_row *next_found(void *entry)
{
    while (entry && !((const fleet_row *)entry)->on_lan)
        entry = id_map_next(entry);
    return entry;
}

static lan_row *row_for(id_map *rows, const pt_found *found)
{
    pt_id id = FIRST_ID + found->id;
    for (lan_row *one = next_found(id_map_first(rows)); one; one = next_found(id_map_next(one)))
        if (one->found.id == found->id && strcmp(one->found.host, found->host) == 0)
            return one;
    while (id_map_find(rows, id))
        id++;
    lan_row *added = xcalloc(1, sizeof *added);
    added->row = (fleet_row){.summary.entry.id = id, .on_lan = true};
    fleet_row_clear(&added->row);
    text_copy(added->row.summary.state, sizeof added->row.summary.state, "on the LAN");
    if (!id_map_add(rows, &added->row.summary.entry))
        out_of_memory();
    return added;
}

/* Returns true if the row changed. `trouble` repeats the address, because a narrow screen drops the
 * address column first. */
static bool fill(lan_row *one, const pt_found *found)
{
    fleet_row *row = &one->row;
    const fleet_row before = *row;
    const char *scheme = found->udp[0] ? "" : found->tcp[0] ? "tcp://" : "ws://";
    const char *address = found->udp[0] ? found->udp : found->tcp[0] ? found->tcp : found->ws;
    one->found = *found;
    one->still_there = true;
    text_copy(row->where.name, sizeof row->where.name, found->name);
    snprintf(row->where.address, sizeof row->where.address, "%s%s", scheme, address);
    row->summary.players = found->players;
    row->summary.max_players = found->max_players;
    error_set(&row->summary.trouble, "%s%s", row->where.address,
              found->login ? ", needs a login" : "");
    error_set(&row->summary.discreet_trouble, "%s", found->login ? "needs a login" : "");
    return row->summary.players != before.summary.players ||
           row->summary.max_players != before.summary.max_players ||
           strcmp(row->where.name, before.where.name) != 0 ||
           strcmp(row->summary.trouble.text, before.summary.trouble.text) != 0;
}

bool lan_sessions_list(id_map *rows, const pt_search *search, lan_session_known known,
                       const fleet *sessions)
{
    bool changed = false;
    const pt_found *found;
    for (size_t i = 0; search && (found = pt_player_search_result(search, i)); i++)
        if (!known(sessions, found))
            changed |= fill(row_for(rows, found), found);
    for (lan_row *one = next_found(id_map_first(rows)), *next; one; one = next) {
        next = next_found(id_map_next(one));
        if (one->still_there) {
            one->still_there = false;
            continue;
        }
        id_map_remove(rows, &one->row.summary.entry);
        free(one);
        changed = true;
    }
    return changed;
}
