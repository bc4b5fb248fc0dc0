/* Any number of bots on one thread. */
#ifndef BOT_BOT_GROUP_H
#define BOT_BOT_GROUP_H

#include "bot/bot.h"

enum { BOT_GROUP_MAX_SOCKETS = 64 }; /* a larger group is a crowd */

/* The caller fills in `bots`, and may leave some NULL. */
typedef struct bot_group {
    bot **bots;
    size_t count;
    /* A crowd's bots are started a few at a time, and each is then updated only when it is due. */
    size_t started, answered;
    uint64_t began_ms, last_start_ms, *due_ms;
} bot_group;

/* Raises the process's limit on open files, as far as it may, so that each can have a socket. */
bot_group bot_group_create(size_t count);
void bot_group_destroy(bot_group *self);

/* Returns how many milliseconds the caller may sleep. */
uint64_t bot_group_update(bot_group *self, uint64_t now_ms);
/* The sockets that should end that sleep early. A crowd has none. */
size_t bot_group_sockets(const bot_group *self, pt_socket sockets[BOT_GROUP_MAX_SOCKETS]);
bool bot_group_is_crowd(size_t count);
bool bot_group_all_in(const bot_group *self, pt_player_status state);
/* Makes every bot leave, and waits up to a second for their connections to close. */
void bot_group_leave(bot_group *self);

#endif
