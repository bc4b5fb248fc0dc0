/* The current room and the settings. They share a file because a change of setting can wait for the
 * next room. */
#ifndef SESSION_SERVER_REPLICATION_ROOMS_H
#define SESSION_SERVER_REPLICATION_ROOMS_H

#include "peertop/session.h"

/* Room 0 means that no room has begun. */
void rooms_enter(pt_session *session, uint64_t room);
/* Queues the room and the settings for the players, and shows them to the agent. */
void rooms_publish(pt_session *session);

#endif
