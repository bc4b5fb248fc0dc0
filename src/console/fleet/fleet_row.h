/* A fleet's rows, each summarised from a client or from an answer to a LAN search. */
#ifndef CONSOLE_FLEET_FLEET_ROW_H
#define CONSOLE_FLEET_FLEET_ROW_H

#include "console/alerts/alerts.h"
#include "console/client/client.h"
#include "console/table/columns.h"
#include "peertop/discover.h"

typedef struct fleet_row {
    /* As of the last fleet_summarise(). Rows with a client have ids from 1, in the order added. */
    session_summary summary;
    target where;
    client_state state;
    /* Found only by a LAN search. It has no client, `where` holds only its name and its address for
     * players, and the row is removed when it stops answering. */
    bool on_lan;
} fleet_row;

/* Recomputes the row. `rules` may be NULL. Returns true if it changed. */
bool fleet_row_update(fleet_row *self, const client *connection, const alerts *rules);
/* The client's mirror if it is live and has synced the status and peers; otherwise NULL. */
const session_mirror *fleet_synced_mirror(const client *connection);

/* Adds or refreshes the row for an answer to a LAN search. Returns true if it changed. */
bool lan_row_update(id_map *rows, const pt_found *found);
/* Removes the `on_lan` rows not refreshed since the last sweep. Returns true if there were any. */
bool lan_rows_sweep(id_map *rows);

#endif
