/* Any number of bots on one thread. */
#ifndef BOT_TROOP_H
#define BOT_TROOP_H

#include "bot/bot.h"

enum { TROOP_MAX_SOCKETS = 32 };

/* The caller fills the places, and may leave some NULL. */
typedef struct troop {
    bot **bots;
    size_t count;
} troop;

/* Raises the process's limit on open files, as far as it may, so that each can have a socket. */
troop troop_create(size_t count);
void troop_destroy(troop *self);

/* Returns how many milliseconds the caller may sleep. */
uint64_t troop_update(troop *self, uint64_t now_ms);
/* The sockets that should end that sleep early. A large troop has none, and runs on a tick. */
size_t troop_sockets(const troop *self, pt_socket sockets[TROOP_MAX_SOCKETS]);
size_t troop_count_in(const troop *self, pt_player_status state);
/* Makes every bot leave, and waits up to a second for the relay to hear. */
void troop_leave(troop *self);

#endif
