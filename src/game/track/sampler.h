/* Chooses packets for the Packets view, so that a rare one is not pushed out by a frequent one. */
#ifndef GAME_TRACK_SAMPLER_H
#define GAME_TRACK_SAMPLER_H

#include "base/ratelimit.h"
#include "game/lang/decode.h"

/* Zeroed, it is ready. */
typedef struct sampler {
    ratelimit all, asked_for;
    ratelimit kinds[512];
} sampler;

/* Call it with PACKET_KNOWN before decoding; if that is refused, again with any other result. */
bool sampler_wants(sampler *self, const packet_in *packet, decode_result result, uint64_t now_ms);
/* For a packet that a console has asked for: false only under a flood. */
bool sampler_can_spare(sampler *self, uint64_t now_ms);

#endif
