/* The columns of the session's tables, for the dashboard and the command line. */
#ifndef CONSOLE_TABLE_COLUMNS_H
#define CONSOLE_TABLE_COLUMNS_H

#include "base/buffer.h"
#include "mirror/mirror.h"

/* The rows are mirror_peer, mirror_record, mirror_event for the next three, mirror_entry for two,
 * and fleet_row. A join is the latest event about one attempt to join: see is_join(). */
typedef enum row_kind {
    ROWS_PEERS,
    ROWS_RECORDS,
    ROWS_EVENTS,
    ROWS_JOINS,
    ROWS_PACKETS,
    ROWS_BANS,
    ROWS_ADMINS,
    ROWS_SESSIONS
} row_kind;

#define BAN_COLUMNS "id, name, address, account, ends, admin, reason"
#define ADMIN_COLUMNS "name, role, state, ends, key"
#define SESSION_COLUMNS "name, address, state, players, rtt, loss, tick, alerts, trouble"

enum { COLUMN_KEY_SIZE = 2 * PT_MAX_NAME + 2 };

typedef struct column column;

/* What a column is asked about. */
typedef struct cell_source {
    const session_mirror *session;
    const void *row;
    size_t width; /* of the column, for those that draw; 0 for its usual width */
    bool hide_addresses;
    const id_map *sessions; /* of fleet_row, for ROWS_SESSIONS; NULL if there are none */
} cell_source;

struct column {
    char key[COLUMN_KEY_SIZE]; /* as in a profile: "rtt", "Player.hp", "detail.hits" */
    char title[COLUMN_KEY_SIZE];
    size_t width;   /* enough for its usual values */
    bool stretches; /* it can use more than that */
    bool align_right;
    int priority; /* on a narrow screen, the lowest goes first */
    pt_value (*value)(const column *self, const cell_source *at);
    void (*format)(const column *self, const cell_source *at, buffer *out);
};

/* The feed that holds a kind of row; NULL if none does. */
const mirror_feed *feed_of(const session_mirror *session, row_kind kind);

/* Whether an event tells how far an attempt to join has got. */
bool is_join(const mirror_event *event);

/* A field that the session turns out not to have shows as unknown. */
bool column_find(row_kind kind, const char *key, column *out, pt_error *error);
/* The fixed columns of a kind of row. The last has an empty key. */
const column *columns_of(row_kind kind);
/* Reads a comma-separated list into new memory. */
bool columns_parse(row_kind kind, const char *list, column **out, size_t *count, pt_error *error);

/* The position in a type of the field that a Type.field or *.field column names, or -1. */
int column_field_of(const column *self, const record_type *type);
/* False, with a suggestion, for a field that none of the session's types has. */
bool column_in_session(const column *self, const session_mirror *session, pt_error *error);
/* The same with no session to ask: false for what looks like a misspelt detail.NAME. */
bool column_plausible(const column *self, pt_error *error);

/* What the column sorts and filters by. Text points into the model. */
pt_value column_value(const column *self, const cell_source *at);
/* Appends the cell's text, not yet safe. */
void column_format(const column *self, const cell_source *at, buffer *out);

#endif
