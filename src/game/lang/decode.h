/* Reads a packet by a game's layouts, and lists what it means. It touches no socket or agent. */
#ifndef GAME_LANG_DECODE_H
#define GAME_LANG_DECODE_H

#include "game/lang/eval.h"

typedef enum decode_result {
    PACKET_KNOWN,
    PACKET_UNKNOWN,  /* it, or a later message in it, fits no layout */
    PACKET_BROKEN,   /* a layout's tests passed, and then the bytes did not fit */
    PACKET_IMITATION /* a player sent one of the gateway's own commands */
} decode_result;

struct decoder;

typedef struct packet_in {
    const uint8_t *data;
    size_t size;
    unsigned channel;
    unsigned from; /* FROM_PLAYER or FROM_SERVER */
    datum *memory; /* of its connection; `remember` changes it */
    buffer *trace; /* gets the fields as text; may be NULL */
    /* Called for each message that some command may be waiting for. May be NULL. */
    void (*confirms)(void *user, const layout *message, unsigned from, struct decoder *read);
    void *user;
} packet_in;

/* One meaning step, with its values. */
typedef struct effect {
    const step *step;
    datum value;
    ptrdiff_t about;    /* the `about` effect that it follows, or -1 */
    size_t first_field; /* of an update, in decoder.fields */
} effect;

/* What it holds lasts until the next packet. */
typedef struct decoder {
    scope *names;
    const layout *first; /* the first message that was identified, or NULL */
    effect *effects;
    size_t effect_count;
    datum *fields;
    size_t field_count, field_capacity;
} decoder;

decoder decoder_open(const game_profile *profile);
void decoder_close(decoder *self);
/* The effects are those of the messages that were read whole; none for an imitation. */
decode_result decode(decoder *self, const packet_in *packet);
/* For `confirms`: adds an effect, which like any other stands only if its message does. */
void decoder_note_confirmation(decoder *self, const step *confirm, pt_id call);
const char *decode_result_name(decode_result result);

#endif
