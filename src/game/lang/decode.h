/* Matches a packet against a game profile's layouts, and lists its effects. */
#ifndef GAME_LANG_DECODE_H
#define GAME_LANG_DECODE_H

#include "game/lang/eval.h"

typedef enum decode_result {
    PACKET_KNOWN,
    PACKET_UNKNOWN,  /* it, or a later message in it, fits no layout */
    PACKET_BROKEN,   /* a layout's tests passed, and then the bytes did not fit */
    PACKET_IMITATION /* a player sent a packet that only peertop may send */
} decode_result;

/* A step that changes what is tracked, such as `update`, with its evaluated values. */
typedef struct effect {
    const step *step;
    datum value;
    ptrdiff_t about;    /* the index of the `about` effect that governs it, or -1 */
    size_t first_field; /* of an update, in decoder.fields */
    size_t size;        /* of an update: the bytes read for it, since the one before */
    pt_id call;         /* that a `confirm` or a `fail` answers */
} effect;

/* Messages of one kind that follow each other in a packet, and are not inside another. */
typedef struct message_run {
    const layout *layout;
    size_t messages, size;
} message_run;

/* Its results are valid until the next packet is decoded. */
typedef struct decoder {
    scope *names;
    const layout *first; /* the first message that was identified, or NULL */
    effect *effects;
    size_t effect_count;
    datum *fields;
    uint16_t *field_sizes; /* the bytes of each of `fields` */
    size_t field_count, field_capacity;
    message_run *runs;
    size_t run_count;
} decoder;

typedef struct packet_in {
    const uint8_t *data;
    size_t size;
    unsigned channel;
    unsigned from; /* FROM_PLAYER, FROM_SERVER, or FROM_GATEWAY for peertop's own */
    datum *memory; /* its connection's remembered values; `remember` changes them */
    buffer *trace; /* gets the fields as text; may be NULL */
    /* Called for each message that some command may be waiting for. May be NULL. */
    void (*on_confirmation)(void *user, const layout *message, unsigned from, decoder *read);
    void *user;
} packet_in;

decoder decoder_open(const game_profile *profile);
void decoder_close(decoder *self);
/* Keeps the effects of each message that was read completely, and none for PACKET_IMITATION. */
decode_result decode(decoder *self, const packet_in *packet);
/* For packet_in.on_confirmation: adds the effect of a `confirm` or a `fail`, which is dropped if an
 * enclosing message does not fit. */
void decoder_add_answer(decoder *self, const step *awaited, pt_id call);
const char *decode_result_name(decode_result result);

#endif
