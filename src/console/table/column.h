/* What a column is, and the helpers for writing one. To add a column, add a value function and a
 * row to the table in the *_columns.c file for its kind of row. Sorting, filters, alerts, the
 * dashboard and the text output all read that row. */
#ifndef CONSOLE_TABLE_COLUMN_H
#define CONSOLE_TABLE_COLUMN_H

#include <jansson.h>
#include <string.h>

#include "base/buffer.h"
#include "console/table/repeats.h"

enum { COLUMN_KEY_SIZE = 2 * PT_MAX_NAME + 4 }; /* Type.field.x */

/* What a filter may compare a column with. */
typedef enum column_type {
    COLUMN_ANY, /* not checked: a game's field, or a column that is both a number and text */
    COLUMN_TEXT,
    COLUMN_NUMBER, /* never negative */
    COLUMN_BOOL,
    COLUMN_TIME /* milliseconds since 1970 */
} column_type;

typedef enum unit { UNIT_NONE, UNIT_MS, UNIT_S, UNIT_PERCENT, UNIT_BYTES, UNIT_BYTES_PER_S } unit;

typedef struct traffic_scope traffic_scope;

typedef struct column column;

enum { CACHED_SEARCHES = 256 };

/* Where the columns that were last used found their fields, and whether a filter's words are in
 * the texts that records share. Zero it before a pass over many records, during which the columns,
 * the filters and the mirror must not change. */
typedef struct field_cache {
    struct cached_field {
        const column *of;
        const record_type *type;
        int index, axis;
    } items[8];
    size_t added;
    struct cached_search {
        const void *word, *of; /* `of` is a type, for its names, or a field */
        int64_t index;         /* of the field's choice */
        bool found;
    } searches[CACHED_SEARCHES];
} field_cache;

/* The row that a cell is computed from, and its context. */
typedef struct cell_source {
    const session_mirror *session;
    const void *row; /* row_kind gives its type */
    size_t width;    /* for a column that draws a graph; 0 means the column's own width */
    bool hide_addresses;
    const id_map *sessions;       /* the rows of ROWS_SESSIONS; NULL if there are none */
    const repeats *repeats;       /* of the events in the shown list; NULL if they are not folded */
    const traffic_scope *traffic; /* which rows ROWS_TRAFFIC lists; NULL for the types */
    const json_t *fetched;        /* the array of the rows, if rows_are_fetched() */
    field_cache *fields;          /* may be NULL */
} cell_source;

/* Only `key`, `title`, `width` and `value` are required. */
struct column {
    char key[COLUMN_KEY_SIZE]; /* its name in a profile or filter: "rtt", "Player.hp" */
    char title[COLUMN_KEY_SIZE];
    bool stretches; /* it widens for longer values */
    bool align_right;
    bool searched; /* a filter's plain words are looked for in it */
    bool ranked;   /* `value` is a PT_ENUM of `values`, so that "severity >= warning" works */
    bool yields;   /* in a filter, a game's field or detail of the same name comes first */
    bool needs_tunnel;
    int priority; /* 0 to 100; a narrow screen drops the lowest first */
    size_t width; /* enough for its usual values */
    /* What it sorts and filters by; pt_none() if unknown. */
    pt_value (*value)(const column *self, const cell_source *at);
    /* Appends the cell's text. If NULL, the value is formatted by `type` and `unit`. */
    void (*format)(const column *self, const cell_source *at, buffer *out);

    /* The rest is for filters. Lists are comma-separated. */
    column_type type;
    unit unit;           /* of `value`, so that a filter can say "150 ms" */
    const char *aliases; /* other names for it, such as its JSON key */
    const char *values;  /* all that its text can be, or the words shown in place of a number */
    const char *usual;   /* its usual values, where a game can add others; may be "" */
    const char *null_as; /* a word shown for an unknown value; a filter reads it as "null" */
    /* The time that filters compare, for a COLUMN_TIME that sorts by another `value`. */
    pt_value (*time)(const column *self, const cell_source *at);
};

/* Defines a `value` function that returns an expression, which can use `self` and `at`. */
#define COLUMN_VALUE(name, expression)                                                             \
    static pt_value name(const column *self, const cell_source *at)                                \
    {                                                                                              \
        (void)self;                                                                                \
        return expression;                                                                         \
    }

/* Each of a mirror's rows starts with its id. */
static inline pt_id row_id_of(const void *row)
{
    return *(const pt_id *)row;
}

/* A measurement as a value. Negative means unknown. */
static inline pt_value column_measured(double measured)
{
    return measured < 0 ? pt_none() : pt_float(measured);
}

/* A wall-clock time as a value. Zero means unknown. */
static inline pt_value column_time(int64_t wall_ms)
{
    return wall_ms ? pt_int(wall_ms) : pt_none();
}

/* Text in the value points into the mirror. */
static inline pt_value column_value(const column *self, const cell_source *at)
{
    return self->value(self, at);
}

/* Whether its cell is a picture, which is left out of text that is printed, copied or exported. */
static inline bool column_is_graph(const column *self)
{
    return strcmp(self->key, "history") == 0;
}

/* Tables leave out a column that can have no value in this session. */
static inline bool column_applies(const column *self, const session_mirror *session)
{
    return !self->needs_tunnel || *session->status.rendezvous;
}

static inline bool column_is_printed(const column *self, const session_mirror *session)
{
    return !column_is_graph(self) && column_applies(self, session);
}

/* Appends the cell's text, which is not yet escaped for a terminal. */
void column_format(const column *self, const cell_source *at, buffer *out);
/* The `value` function for a JSON row's member, whose name is the column's key. */
pt_value column_member(const column *self, const cell_source *at);
/* The `format` function for a player's name. */
void column_format_name(const column *self, const cell_source *at, buffer *out);
/* Appends "name=value" for each detail of a peer or an event. */
void column_format_details(const pairs *details, const cell_source *at, buffer *out);

/* Returns `value`, or "hidden" if it is an address that must be hidden. NULL is unknown. */
pt_value column_shown(const char *name, const pt_value *value, const cell_source *at);
/* The index in `type` of the field that a Type.field or *.field column names, or -1. */
int column_field_of(const column *self, const record_type *type);

/* The tables that the *_columns.c files define. Each ends with a row whose key is empty. */
extern const column peer_columns[], record_columns[], event_columns[], join_columns[];
extern const column packet_columns[], ban_columns[], admin_columns[], session_columns[];
extern const column traffic_columns[], report_columns[], player_columns[], audit_columns[];

/* The peer columns that say what the session remembers. They are JSON keys too. */
#define PEER_PLAYER_KEYS "player,visits,warnings,kicks,bans,watched"
extern const column status_columns[], allowed_columns[];

/* JSON keys that a filter can compare, but that are not shown as columns. */
extern const column peer_filter_keys[], event_filter_keys[], ban_filter_keys[], admin_filter_keys[];
extern const column traffic_filter_keys[];

/* Templates for dotted keys. column_find() fills in the key and title. */
extern const column owned_field_column;  /* Type.field, for a peer */
extern const column peer_detail_column;  /* detail.name */
extern const column record_field_column; /* Type.field or *.field */
extern const column event_detail_column; /* detail.name */

#endif
