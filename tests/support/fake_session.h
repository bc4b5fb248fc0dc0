/* A fake session that feeds generated messages to a mirror, on its own clock. */
#ifndef TESTS_SUPPORT_FAKE_SESSION_H
#define TESTS_SUPPORT_FAKE_SESSION_H

#include "base/rng.h"
#include "mirror/mirror.h"

#define FAKE_SESSION_ADDRESS "192.0.2.77"
#define FAKE_SESSION_SECRET "hunter2"

typedef struct fake_session {
    session_mirror *mirror;
    rng random;
    int64_t time_ms;
    uint64_t incarnation, uptime_ms, events, packets;
} fake_session;

/* Simulates a new connection, to a restarted session or to the same one. */
void fake_session_welcome(fake_session *self, bool restarted);
void fake_session_status(fake_session *self, int64_t later_ms);
/* Sends a peer, and the record with the same id. */
void fake_session_player(fake_session *self, pt_id id);
/* Sends one random message about ids up to `ids`, or a console's own event or alert mark. */
void fake_session_random_message(fake_session *self, uint32_t ids);

#endif
