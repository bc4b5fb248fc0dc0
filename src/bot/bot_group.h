/* Any number of bots on one thread. */
#ifndef BOT_BOT_GROUP_H
#define BOT_BOT_GROUP_H

#include "bot/bot.h"

enum { TROOP_MAX_SOCKETS = 64 }; /* a larger troop is a crowd */

/* The caller fills the places, and may leave some NULL. */
typedef struct troop {
    bot **bots;
    size_t count;
    /* A crowd sets out a few at a time, and each is then updated only when it is due. */
    size_t set_out, answered;
    uint64_t began_ms, set_out_ms, *due_ms;
} troop;

/* Raises the process's limit on open files, as far as it may, so that each can have a socket. */
troop troop_create(size_t count);
void troop_destroy(troop *self);

/* Returns how many milliseconds the caller may sleep. */
uint64_t troop_update(troop *self, uint64_t now_ms);
/* The sockets that should end that sleep early. A crowd has none. */
size_t troop_sockets(const troop *self, pt_socket sockets[TROOP_MAX_SOCKETS]);
bool troop_is_crowd(size_t count);
bool troop_all_in(const troop *self, pt_player_status state);
/* Makes every bot leave, and waits up to a second for the relay to hear. */
void troop_leave(troop *self);

#endif
