/* The messages of requests and streams. No number is ever reused. */
#ifndef SESSION_COMMON_EXCHANGE_PROTOCOL_H
#define SESSION_COMMON_EXCHANGE_PROTOCOL_H

#include "peertop/types.h"

enum {
    PLAY_QUESTION = 30, /* reliable, from either side */
    PLAY_ANSWER,
    PLAY_WANT,   /* reliable, from a player: the snapshot streams that it has */
    PLAY_INPUTS, /* this and the rest are latest state */
    PLAY_FRAME,  /* a snapshot; with no stream, only its header */
    PLAY_CLOCK   /* from a player, and back with the time */
};

enum {
    RPC_KEY_ID,
    RPC_KEY_PAYLOAD,
    RPC_KEY_METHOD,
    RPC_KEY_TIMEOUT,
    RPC_KEY_ERROR
}; /* of QUESTION and ANSWER */
enum { WANT_STREAMS };
enum { INPUTS_STREAM, INPUTS_FIRST, INPUTS_ITEMS };
enum { FRAME_TIME, FRAME_ACKS /* [stream, sequence...] */, FRAME_STREAM, FRAME_PAYLOAD };
enum { CLOCK_SENT, CLOCK_TIME, CLOCK_INPUT_LAG };

#endif
