/* The bans on disk. */
#ifndef AGENT_STORE_STORE_BANS_H
#define AGENT_STORE_STORE_BANS_H

#include "agent/store/store_file.h"

bool store_load_bans(store *self, pt_error *error);
/* `args` is a ban without its id, and becomes the stored ban. Banning a player again changes the
 * existing ban, so that one unban lets the player back. That is decided here because the disk
 * thread also sees a first ban that has not been acknowledged yet. */
bool store_ban(store *self, json_t *args, pt_error *error);
/* Arguments: {id}. */
bool store_unban(store *self, json_t *args, pt_error *error);

#endif
