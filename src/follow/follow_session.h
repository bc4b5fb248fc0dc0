/* A game session whose connections come from followers. wrap and tap supply the datagrams. */
#ifndef FOLLOW_FOLLOW_SESSION_H
#define FOLLOW_FOLLOW_SESSION_H

#include "follow/protocol/follower.h"
#include "game/game_session.h"
#include "game/track/join_events.h"
#include "os/log.h"

/* Any may be NULL. A tracked peer's `connection` is its follower's. */
typedef struct follow_hooks {
    /* Whether this is peertop's own connection, which is not a player. */
    bool (*is_own)(void *user, const connection *opened);
    /* Returns true if it has raised the event itself, in place of the usual one. */
    bool (*joined)(void *user, tracked_peer *peer);
    bool (*leaving)(void *user, tracked_peer *peer);
    void *user;
} follow_hooks;

typedef struct follow_session_config {
    game_session_config game; /* `stages` is set for you */
    follow_hooks hooks;
    bool is_capture, may_be_player; /* see follow_config */
} follow_session_config;

typedef struct follow_session {
    game_session game;
    follow_session_config config;
    log_sink log;
    bool warning; /* the event being raised is logged as a warning */
    bool has_problem;
    uint64_t gaps;
    ratelimit refusals;
} follow_session;

/* One socket of the server. It must not move. */
typedef struct followed_socket {
    follow_session *session;
    follower *follower;
} followed_socket;

/* `self` must not move. Close it even if this fails, and after its sockets. Set
 * `game.tracker.now_ms` before giving a follower anything, and call game_session_update() often. */
bool follow_session_open(follow_session *self, const follow_session_config *config,
                         pt_error *error);
void follow_session_close(follow_session *self);

void followed_socket_open(followed_socket *self, follow_session *session);
/* Raises no events: call follower_end_all() first if the players have gone. */
void followed_socket_close(followed_socket *self);

/* Raises an event, and logs it as a warning. */
void follow_session_warn(follow_session *self, const char *kind, const char *format, ...)
    PT_PRINTF(3, 4);
/* Shows in the header, until a player is seen, why none can be. The event adds the advice. */
void follow_session_problem(follow_session *self, const char *summary, const char *advice);
void follow_session_clear_problem(follow_session *self);
/* Reports that datagrams were missed. The caller tells each follower. */
void follow_session_gap(follow_session *self, const char *text);
/* Reports a caller that did not become a peer, unless too many have been reported lately. */
void follow_session_refused(follow_session *self, const socket_address *from,
                            const explanation *how);

#endif
