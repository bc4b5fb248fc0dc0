/* Which rows of traffic a table lists, and what they are called. */
#ifndef CONSOLE_TABLE_TRAFFIC_COLUMNS_H
#define CONSOLE_TABLE_TRAFFIC_COLUMNS_H

#include "base/words.h"
#include "console/table/column.h"
#include "mirror/traffic.h"

#define TRAFFIC_COLUMNS "name, out, in, share, updates, size, history"
/* The keys of JSON and CSV, after "name". Each is a column's key or alias. */
#define TRAFFIC_FIGURE_KEYS "in_bytes_per_s,out_bytes_per_s,updates_per_s,share_pct,peer"
#define TRAFFIC_SORT "-share"

/* Zeroed, it lists the types. */
struct traffic_scope {
    traffic_group group;
    bool as_tree;        /* by type: each type's fields can be listed beneath it */
    words open_types;    /* the names of the types whose fields are */
    double full_bar_pct; /* the share that fills a bar; 0 for 100 */
};

bool traffic_is_open(const traffic_scope *scope, const mirror_traffic *type);
void traffic_toggle(traffic_scope *scope, const mirror_traffic *type);

/* "Enemy", "Enemy.hp", "Mika", "peer 7" or "headers and the rest". */
void traffic_append_name(buffer *out, const session_mirror *session, const mirror_traffic *row);
/* Appends a sentence if a grouping's figures are missing or are not as they were counted. */
void traffic_append_caveat(buffer *out, const session_mirror *session, traffic_group group);

#endif
