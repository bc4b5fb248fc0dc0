/* One session of a fleet, summed up in a line. */
#ifndef CONSOLE_FLEET_FLEET_ROW_H
#define CONSOLE_FLEET_FLEET_ROW_H

#include "console/alerts/alerts.h"
#include "console/client/client.h"

/* A row of the Sessions view, as it was at the last fleet_summarise(). */
typedef struct fleet_row {
    id_entry entry; /* linked rows are numbered from 1, in the order of adding */
    target where;
    client_state link;
    char state[PT_MAX_NAME + 1]; /* the session's own word while it is live; else "down" or so */
    pt_error trouble;            /* why it is not live; empty while it is */
    /* These are negative when unknown, as all are while it is not live. */
    double players, max_players, worst_rtt_ms, worst_loss_pct, tick_ms, alerts;
    pt_error discreet_trouble; /* `trouble` without the session's address */
    /* Only found by a search. It has no link, `where` has just its name and its players' address,
     * and the row goes when it stops answering. */
    bool on_lan;
} fleet_row;

/* The session's mirror, if it is whole and current. */
const session_mirror *fleet_current_model(const client *link);
/* `watch` may be NULL. True if the row has changed. */
bool fleet_row_update(fleet_row *self, const client *link, const alerts *watch);

#endif
