/* A row of the traffic table, as the agent sends it and a keyframe repeats it. */
#ifndef WIRE_TRAFFIC_ROW_H
#define WIRE_TRAFFIC_ROW_H

#include "wire/admin.h"

/* What traffic is grouped by. The numbers are on the wire, where peers have their own table. */
typedef enum traffic_group {
    BY_TYPE,
    BY_FIELD,
    BY_PEER,
    BY_KIND,
    TYPE_OVERHEAD /* not a grouping: the bytes of a type that are in none of its fields */
} traffic_group;
#define TRAFFIC_GROUP_NAMES "type,field,peer,kind"
#define TRAFFIC_REST_NAME "headers and the rest" /* the row that a console adds to each */

enum {
    TRAFFIC_GROUPS = BY_KIND + 1,
    TRAFFIC_NAME_SIZE = 2 * PT_MAX_NAME + 2, /* "Type.field" */
    TRAFFIC_MAX_FIELD_ROWS = 1024,
    TRAFFIC_MAX_ROWS = 2 * PT_MAX_TYPES + TRAFFIC_MAX_FIELD_ROWS + PT_MAX_PACKET_KINDS
};

/* Each is for one second, and negative if unknown. */
typedef struct traffic_rates {
    double in_bytes, out_bytes, updates;
} traffic_rates;

typedef struct traffic_row {
    traffic_group group;
    pt_id parent; /* for a field or an overhead, the row of its type */
    char name[TRAFFIC_NAME_SIZE];
    traffic_rates rates;
} traffic_row;

void traffic_row_write(pt_writer *out, pt_id id, const traffic_row *row);
/* False if the row is of a group that this release does not know. */
bool traffic_row_read(message *in, traffic_row *row);

#endif
