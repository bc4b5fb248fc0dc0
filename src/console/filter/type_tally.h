/* Counts the records of each type while a list of them is built, and can keep the list to one
 * type. sorted_rows.c calls it. */
#ifndef CONSOLE_FILTER_TYPE_TALLY_H
#define CONSOLE_FILTER_TYPE_TALLY_H

#include "console/table/column.h"

typedef struct tallied_record {
    pt_id id;
    uint16_t type; /* its index in the mirror's `types` */
    bool matches;  /* the filter */
} tallied_record;

/* A zeroed tally is off. */
typedef struct type_tally {
    bool on;
    char only[PT_MAX_NAME + 1]; /* the type to list; "" for all */
    tallied_record *records;
    size_t count, capacity;
    uint32_t totals[PT_MAX_TYPES], matching[PT_MAX_TYPES]; /* as of type_tally_sum() */
} type_tally;

/* Notes a record and whether it matches the filter. Returns whether it is to be listed. */
bool type_tally_add(type_tally *self, const cell_source *at, bool matches);
/* Works out the counts, and returns how many records are of the listed types. */
size_t type_tally_sum(type_tally *self, const session_mirror *session);

#endif
