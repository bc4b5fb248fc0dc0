/* Turns a mirror's records into a stream of changes. It keeps a copy of each record that it has
 * reported, so the stream stays right across a reconnect, when the mirror is filled again. */
#ifndef CONSOLE_EXPORT_RECORD_CHANGES_H
#define CONSOLE_EXPORT_RECORD_CHANGES_H

#include <jansson.h>

#include "console/filter/filter.h"

/* Set the first three members, and zero the rest. */
typedef struct record_changes {
    const filter *only; /* may be NULL */
    bool hide_addresses;
    /* Gets each change as docs/reference/exporting.md describes it, and takes ownership of it. */
    void (*report)(json_t *change);

    id_map reported;
    uint64_t incarnation, journal_count, players;
} record_changes;

/* Reports what has changed since the last call; at first, every record. It reports nothing while
 * the mirror's tables are incomplete. */
void record_changes_update(record_changes *self, session_mirror *session);
void record_changes_free(record_changes *self);

#endif
