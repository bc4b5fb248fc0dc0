/* Runs one layout's steps over a packet's bytes, for decode.c, which chooses the layouts to try. */
#ifndef GAME_LANG_DECODE_STEPS_H
#define GAME_LANG_DECODE_STEPS_H

#include "game/lang/decode.h"

enum { MAX_EFFECTS = 8192, MAX_TRACE = 65536 };

typedef struct decode_state {
    decoder *out;
    scope *names;
    const packet_in *packet;
    size_t budget, gateway_check_budget; /* steps left, so that no packet can take long */
    int depth;
    bool in_gateway_check;
    const layout *message; /* the one being tried */
    size_t *tests_passed;  /* of that message; NULL inside a group, whose tests do not identify */
    decode_result worst;
} decode_state;

#define TRACE(self, ...)                                                                           \
    do {                                                                                           \
        if ((self)->packet->trace && (self)->packet->trace->size < MAX_TRACE)                      \
            buffer_printf((self)->packet->trace, __VA_ARGS__);                                     \
    } while (0)

/* False if the bytes do not fit. The caller must then undo its bindings, effects and trace. */
bool decode_layout(decode_state *self, const layout *steps, bytes_in *in);

#endif
