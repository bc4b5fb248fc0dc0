/* The events that tell how a connection began and ended, with the details of the Joins view. */
#ifndef GAME_TRACK_JOIN_EVENTS_H
#define GAME_TRACK_JOIN_EVENTS_H

#include "game/track/tracker.h"

typedef struct explanation {
    const char *cause, *text, *advice;
} explanation;

/* The text is the peer's name, how->text, then `suffix`. With no cause, the peer is still there. */
void join_event(const tracker *tracker, const tracked_peer *peer, const char *kind,
                const explanation *how, const char *suffix);
/* The same, and then the disconnect code. Its label in the game profile becomes the cause. */
void join_event_with_code(const tracker *tracker, const tracked_peer *peer, const char *kind,
                          explanation how, const char *suffix, uint32_t code);
void join_event_kicked(const tracker *tracker, const tracked_peer *peer, const char *admin);
void join_event_banned(const tracker *tracker, const tracked_peer *refused, const char *reason);
/* For a caller that never became a peer. */
void join_event_refused(const tracker *tracker, const char *address, const explanation *how);

#endif
