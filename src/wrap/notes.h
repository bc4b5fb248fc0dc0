/* What one peertop leaves in the shared memory for the next: its flags, the connections with what
 * was known of each, and how far it had read the ring. */
#ifndef WRAP_NOTES_H
#define WRAP_NOTES_H

#include "wrap/state.h"

void notes_save_flags(shim_link *link, const words *flags);
words notes_load_flags(const shim_link *link);

void notes_save(wrap *self);
/* Restores the connections, and sets the ring's position to when they were saved. */
void notes_restore(wrap *self);

#endif
