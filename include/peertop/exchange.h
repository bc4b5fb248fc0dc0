/* A game's own traffic beside the records: requests that complete exactly once, players' inputs,
 * the session's snapshots, and the clock and the pace that these follow.
 *
 * Register methods and streams, and set the pace, before the first update. Their ids travel on the
 * wire, so keep them stable. Callbacks run inside the update or pt_session_receive(), on its
 * thread, and may do what handlers may. A payload that a callback is given lasts until that call
 * returns; one that the game gives is copied. */
#ifndef PEERTOP_EXCHANGE_H
#define PEERTOP_EXCHANGE_H

#include "player.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
    PT_MAX_PAYLOAD = 32768,     /* bytes in a request or a reply */
    PT_MAX_OPEN_REQUESTS = 256, /* in each direction of one connection */
    PT_MAX_STREAMS = 8,         /* of snapshots, and as many of inputs */
    PT_MAX_SNAPSHOT = 1024,
    PT_MAX_INPUT = 128,
    PT_MAX_OPEN_INPUTS = 128 /* of one stream, sent and not yet acknowledged */
};

typedef struct pt_bytes {
    const void *data;
    size_t size;
} pt_bytes;

/* ---- Requests ---- */

/* It only routes. Whether this peer may ask this is for the handler to decide. */
typedef enum pt_direction { PT_TO_SESSION = 1, PT_TO_PLAYER, PT_EITHER_WAY } pt_direction;

typedef struct pt_question {
    pt_id id;
    pt_id peer; /* who asks; 0 for the session */
    uint32_t method;
    pt_bytes payload;
} pt_question;

/* Both sides register it. `handle` answers at once or later, and is NULL on a side that only asks.
 */
typedef struct pt_method {
    uint32_t id;
    pt_direction direction;
    void (*handle)(void *user, const pt_question *question);
    void *user;
} pt_method;

typedef enum pt_ending { PT_REPLIED, PT_REJECTED, PT_TIMED_OUT, PT_DISCONNECTED } pt_ending;

typedef struct pt_completion {
    pt_id id;
    pt_id peer; /* who was asked; 0 for the session */
    pt_ending ending;
    pt_bytes payload;  /* of a reply */
    const char *error; /* "" for a reply. It may be the other side's text, and is not made safe */
} pt_completion;

typedef struct pt_query {
    uint32_t method;
    pt_bytes payload;
    uint32_t timeout_ms; /* from the update that sends it; 0 is 5 s */
    void (*done)(void *user, const pt_completion *completion); /* may be NULL */
    void *user;
} pt_query;

PT_API bool pt_session_add_method(pt_session *session, const pt_method *method, pt_error *error);
PT_API bool pt_player_add_method(pt_player *player, const pt_method *method, pt_error *error);

/* Returns the request's id, and then `done` runs exactly once: in a later update, or at the latest
 * when this side is destroyed. Or returns 0 with the reason, and `done` never runs. */
PT_API pt_id pt_session_request(pt_session *session, pt_id peer, const pt_query *query,
                                pt_error *error);
PT_API pt_id pt_player_request(pt_player *player, const pt_query *query, pt_error *error);

/* These answer a question. False if it was answered already, has timed out, or its asker has gone;
 * or if the payload is too large or 1 MiB is still unsent to the asker, and then it stays open. */
PT_API bool pt_session_reply(pt_session *session, pt_id peer, pt_id question, pt_bytes payload);
PT_API bool pt_session_reject(pt_session *session, pt_id peer, pt_id question, const char *why);
PT_API bool pt_player_reply(pt_player *player, pt_id question, pt_bytes payload);
PT_API bool pt_player_reject(pt_player *player, pt_id question, const char *why);

/* ---- Pace and time ---- */

typedef struct pt_pace {
    uint32_t simulation_hz; /* 0 is 60 */
    uint32_t snapshot_hz;   /* 0 is 30; only a session has any */
    /* Runs once for each step that is due, however often the game updates. After a stall it makes
     * up for one second at most. It may be NULL. */
    void (*step)(void *user, double seconds);
    void *user;
} pt_pace;

/* Each rate is at most 1000. A player steps only while it is connected. */
PT_API bool pt_session_set_pace(pt_session *session, const pt_pace *pace, pt_error *error);
PT_API bool pt_player_set_pace(pt_player *player, const pt_pace *pace, pt_error *error);

/* The server's clock at the last update, in milliseconds. It runs in a session that has registered
 * anything here. A player with a stream keeps an estimate, which is PT_UNKNOWN at first. */
PT_API double pt_session_time(const pt_session *session);
PT_API double pt_player_server_time(const pt_player *player);

/* ---- Inputs ---- */

/* `take` gets each of a player's inputs once and in order. They are numbered from 1. */
typedef struct pt_input_stream {
    uint32_t id;
    void (*take)(void *user, pt_id peer, uint64_t sequence, pt_bytes input);
    void *user;
} pt_input_stream;

PT_API bool pt_session_add_input_stream(pt_session *session, const pt_input_stream *stream,
                                        pt_error *error);
PT_API bool pt_player_add_input_stream(pt_player *player, uint32_t id, pt_error *error);
/* Returns its number; or 0 if it is too large, too many are open, or the player is not connected.
 */
PT_API uint64_t pt_player_send_input(pt_player *player, uint32_t stream, pt_bytes input);

/* ---- Snapshots ---- */

/* `write` runs at the snapshot rate for each player that has the stream too. It fills up to
 * PT_MAX_SNAPSHOT bytes and returns how many, or 0 to send nothing. A lost one is not sent again.
 */
typedef struct pt_snapshot_stream {
    uint32_t id;
    size_t (*write)(void *user, pt_id peer, void *out);
    void *user;
} pt_snapshot_stream;

PT_API bool pt_session_add_snapshot_stream(pt_session *session, const pt_snapshot_stream *stream,
                                           pt_error *error);
/* Samples go on past the newest snapshot for `extrapolate_ms` at most. */
PT_API bool pt_player_add_snapshot_stream(pt_player *player, uint32_t id, uint32_t extrapolate_ms,
                                          pt_error *error);

/* The last input of a stream that the session had taken when it wrote the newest of these
 * snapshots. A game that predicts replays the inputs after it. */
PT_API uint64_t pt_player_acknowledged(const pt_player *player, uint32_t inputs,
                                       uint32_t snapshots);

typedef enum pt_sampling {
    PT_SAMPLE_NONE, /* no snapshot has arrived */
    PT_SAMPLE_INTERPOLATED,
    PT_SAMPLE_HELD, /* `from` and `to` are both the nearest snapshot */
    PT_SAMPLE_EXTRAPOLATED
} pt_sampling;

/* The state is `from + (to - from) * fraction`. The bytes last until the next update. */
typedef struct pt_sample {
    pt_sampling how;
    pt_bytes from, to;
    double fraction; /* over 1 when extrapolated */
} pt_sample;

/* At a time on the server's clock, among the last 32 snapshots. To interpolate, ask for a time some
 * way behind pt_player_server_time(): half the round trip and two or three snapshots. */
PT_API pt_sample pt_player_sample(const pt_player *player, uint32_t stream, double time_ms);

#ifdef __cplusplus
}
#endif
#endif
