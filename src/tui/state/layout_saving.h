/* Writes the views' columns and sort orders back to the profile, on a work queue. */
#ifndef TUI_STATE_LAYOUT_SAVING_H
#define TUI_STATE_LAYOUT_SAVING_H

#include "os/workqueue.h"

typedef struct dashboard dashboard;

/* Saves the open table's layout, and every other that has changed. The result is a message. */
bool layout_saving_start(dashboard *self, pt_error *error);
void layout_saving_update(dashboard *self);
/* Waits a moment for a save that is still running. Fails unless it then succeeds. */
bool layout_saving_finish(workqueue *queue, pt_error *error);

#endif
