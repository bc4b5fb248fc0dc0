/* Writes files in the background: the history for :save, and a table for :export. */
#ifndef TUI_STATE_SAVING_H
#define TUI_STATE_SAVING_H

#include "console/export/export_table.h"
#include "os/workqueue.h"

typedef struct dashboard dashboard;

enum { SAVES_AT_ONCE = 4 }; /* each holds a copy of its data; one more is refused */

typedef struct saving {
    struct running_save {
        workqueue queue; /* one each, so that a stalled file does not hold up the others */
        struct save *job;
    } running[SAVES_AT_ONCE];
    size_t count;
    bool quit_wanted;
} saving;

/* The status message reports the start, and later the result. The history must not be empty. */
bool saving_start(dashboard *self, const char *typed_path, bool replace, bool with_packets,
                  pt_error *error);
/* The same for a table, which it takes ownership of, even after a failure. */
bool saving_start_export(dashboard *self, const char *typed_path, bool replace, export_table *table,
                         export_format format, pt_error *error);
void saving_update(dashboard *self);
/* Returns true if a save is running, and then quits when it ends. A second call returns false. */
bool saving_delays_quit(dashboard *self);
/* Waits briefly for the running saves, and abandons the rest. Fails if a file is incomplete. */
bool saving_finish(saving *self, pt_error *error);

#endif
