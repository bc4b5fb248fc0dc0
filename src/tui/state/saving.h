/* :save, which writes the history to a file while the dashboard goes on. */
#ifndef TUI_STATE_SAVING_H
#define TUI_STATE_SAVING_H

#include "os/workqueue.h"

typedef struct dashboard dashboard;

enum { SAVES_AT_ONCE = 4 }; /* each holds a copy of the history; one more is refused */

/* Zeroed, nothing is being saved. */
typedef struct saving {
    struct running_save {
        workqueue queue; /* one each, so that a stalled file does not hold up the others */
        struct save *job;
    } running[SAVES_AT_ONCE];
    size_t count;
    bool quit_wanted;
} saving;

/* The notice tells of its start, and later of its end. The history needs a block. */
bool saving_start(dashboard *self, const char *typed_path, bool replace, pt_error *error);
void saving_update(dashboard *self);
/* True if quitting has to wait for a save, and will follow it. Asking again does not wait. */
bool saving_delays_quit(dashboard *self);
/* Gives what is left a moment to end, and lets go of it. False if a file is not whole. */
bool saving_finish(saving *self, pt_error *error);

#endif
