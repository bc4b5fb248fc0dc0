/* What the bot in slot 0 also does: it changes room, and spawns, moves and removes the enemies. */
#ifndef BOT_AS_HOST_H
#define BOT_AS_HOST_H

#include "bot/turn.h"

typedef struct as_host {
    size_t wanted;
    uint64_t room_ms; /* 0 if a room lasts for ever */
    size_t existing,
        requested; /* enemies in its copy of the world, and those requested but not yet there */
    bool changing_room;
    uint64_t room_began_ms, strike_due_ms;
    pt_id last_moved, target;
    pt_id *dead; /* waiting to be removed */
    size_t dead_count;
} as_host;

void as_host_move(as_host *self, const turn *now);

#endif
