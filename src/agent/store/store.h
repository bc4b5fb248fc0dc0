/* A session's admins, invites and bans on disk. Every store function may block, so once the agent
 * is open they run only as disk jobs. */
#ifndef AGENT_STORE_STORE_H
#define AGENT_STORE_STORE_H

#include "agent/store/store_file.h"

/* With `enrol`, makes the user who runs the session an owner. Close it even if this fails. */
bool store_open(store *self, const char *folder, bool enrol, pt_error *error);
void store_close(store *self);

#endif
