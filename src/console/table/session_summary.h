/* A row of the Sessions view. console/fleet fills it in, and session_columns.c shows it. */
#ifndef CONSOLE_TABLE_SESSION_SUMMARY_H
#define CONSOLE_TABLE_SESSION_SUMMARY_H

#include "mirror/mirror.h"

typedef struct session_summary {
    id_entry entry;
    const char *name, *address;
    char state[PT_MAX_NAME + 1]; /* the session's own while it is live; otherwise such as "down" */
    pt_error trouble;            /* why it is not live; empty while it is */
    pt_error discreet_trouble;   /* the same, without the session's address */
    /* Negative when unknown, as all of them are while it is not live. */
    double players, max_players, worst_rtt_ms, worst_loss_pct, tick_ms, alerts;
} session_summary;

#endif
