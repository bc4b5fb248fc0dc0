/* The moments that a search has found, oldest first. */
#ifndef CONSOLE_FIND_MATCHES_H
#define CONSOLE_FIND_MATCHES_H

#include "console/text/severity.h"

typedef struct find_match {
    size_t serial;   /* from 1, in the order found */
    int64_t time_ms; /* when it happened */
    /* The moment that shows it: for a removed record, the last one that has the record. */
    int64_t moment_ms;
    pt_id id;   /* of the peer or the record; 0 for an event */
    pt_id peer; /* that it is about, or the record owner; 0 if none */
    char *kind; /* an event's, a record's type, or "peer" */
    char *text; /* an event's own text, or the row and its values; not escaped for a terminal */
    severity level;
    bool is_fleeting; /* it had ended before its moment did, so no moment shows it */
} find_match;

/* Zeroed but for `limit`, it is empty. */
typedef struct match_list {
    find_match *items;
    size_t count, limit;
    bool overflowed; /* there was a match beyond the limit */
} match_list;

/* Copies the match and its texts. */
void match_list_add(match_list *self, const find_match *match);
/* Whether a match with a serial of up to `serial` has the same time, kind and text. */
bool match_list_has(const match_list *self, const find_match *like, size_t serial);
/* The position of the match with this serial, or -1. */
ptrdiff_t match_list_position(const match_list *self, size_t serial);
void match_list_free(match_list *self);

#endif
