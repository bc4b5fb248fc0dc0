/* What to look for in a history, as the user typed it. */
#ifndef CONSOLE_FIND_FIND_QUERY_H
#define CONSOLE_FIND_FIND_QUERY_H

#include "console/filter/filter.h"
#include "history/history_query.h"

#define FIND_SUBJECTS "events,player,peers,records,removed"
#define FIND_USAGE "[events|player|peers|records|removed] QUERY"

/* In the order of FIND_SUBJECTS. */
typedef enum find_subject {
    FIND_EVENTS,
    FIND_PLAYER,  /* the events about one player */
    FIND_PEERS,   /* each time that the filter begins to hold for a peer */
    FIND_RECORDS, /* the same for a record */
    FIND_REMOVED  /* the removal of a record for which the filter held */
} find_subject;

typedef struct find_query {
    find_subject subject;
    row_kind rows;
    char *text;          /* the filter, or the player's name */
    filter *only;        /* NULL for a player */
    char *since, *until; /* times as typed; NULL for the ends of the history */
    char *reading;       /* how it was understood: "records where hp=0" */
    pt_error warning;    /* why the filter may match nothing; or "" */
    history_query span;  /* the least that a session must send, without the times */
    pt_id player;        /* a peer that has the player's name now, or 0 */
    uint64_t player_incarnation;
} find_query;

/* Reads "[SUBJECT] FILTER", with --since TIME and --until TIME anywhere outside quotes. The names
 * in `session` decide what a filter with no subject is about. Free `out` even after a failure. */
bool find_query_parse(const char *line, const session_mirror *session, find_query *out,
                      pt_error *error);
void find_query_free(find_query *self);

#endif
