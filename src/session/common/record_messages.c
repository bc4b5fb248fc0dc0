#include "session/common/record_messages.h"

enum {
    PAIR = 0x82,   /* CBOR: an array of two */
    MAP = 0xa0,    /* plus the number of its keys */
    ARRAY = 0x80,  /* plus its length */
    MAJOR = 0xe0,  /* the bits of a first byte that give the kind */
    ONE_BYTE = 24, /* a number follows in one byte; the next three are for two, four and eight */
    HEAD_KEYS = 3,
    MAP_AT = 2,
    LONGEST_HEAD = 3 + HEAD_KEYS * 10
};

static inline uint8_t *put_number(uint8_t *at, uint8_t key, uint64_t value)
{
    *at++ = key;
    if (value < ONE_BYTE) {
        *at++ = (uint8_t)value;
        return at;
    }
    int power = (value > UINT8_MAX) + (value > UINT16_MAX) + (value > UINT32_MAX);
    *at++ = (uint8_t)(ONE_BYTE + power);
    for (int shift = (8 << power) - 8; shift >= 0; shift -= 8)
        *at++ = (uint8_t)(value >> shift);
    return at;
}

_Static_assert((int)PLAY_ACK < ONE_BYTE && (int)LONGEST_HEAD < PLAY_MAX_MESSAGE,
               "each type is one byte, and an outbox always has room for a head");

draft record_message_begin(outbox *box, play_message type, record_head head)
{
    pt_writer *writer = outbox_next(box);
    draft out = {.writer = writer, .map_at = writer->size + MAP_AT};
    uint8_t *at = writer->data + writer->size;
    *at++ = PAIR;
    *at++ = (uint8_t)type;
    *at++ = MAP + HEAD_KEYS;
    at = put_number(at, RECORD_KEY_ID, head.id);
    at = put_number(at, RECORD_KEY_SERIAL, head.serial);
    at = put_number(at, RECORD_KEY_VERSION, head.version);
    writer->size = (size_t)(at - writer->data);
    return out;
}

record_head record_message_head(message *in)
{
    return (record_head){.id = get_uint(in, RECORD_KEY_ID),
                         .serial = get_uint(in, RECORD_KEY_SERIAL),
                         .version = get_uint(in, RECORD_KEY_VERSION)};
}

/* This and read_head() return the position after what they read, or NULL. */
static inline const uint8_t *read_number(const uint8_t *at, const uint8_t *end, uint8_t key,
                                         uint64_t *value)
{
    if (!at || end - at < 2 || at[0] != key || at[1] > ONE_BYTE + 3)
        return NULL;
    int width = at[1] < ONE_BYTE ? 0 : 1 << (at[1] - ONE_BYTE);
    uint64_t number = width ? 0 : at[1];
    if (end - at < 2 + width)
        return NULL;
    for (int i = 0; i < width; i++)
        number = number << 8 | at[2 + i];
    *value = number;
    return at + 2 + width;
}

static const uint8_t *read_head(const pt_reader *reader, play_message type, int keys,
                                record_head *head)
{
    const uint8_t *at = reader->data;
    if (reader->failed || reader->size <= MAP_AT || at[0] != PAIR || at[1] != type ||
        at[MAP_AT] != MAP + keys)
        return NULL;
    const uint8_t *end = at + reader->size;
    at = read_number(at + MAP_AT + 1, end, RECORD_KEY_ID, &head->id);
    at = read_number(at, end, RECORD_KEY_SERIAL, &head->serial);
    return read_number(at, end, RECORD_KEY_VERSION, &head->version);
}

/* False if `at` is NULL. */
static bool move_to(pt_reader *reader, const uint8_t *at)
{
    if (!at)
        return false;
    reader->size -= (size_t)(at - reader->data);
    reader->data = at;
    return true;
}

bool record_message_read_ack(pt_reader *reader, record_head *head)
{
    return move_to(reader, read_head(reader, PLAY_ACK, HEAD_KEYS, head));
}

bool record_message_read_update(pt_reader *reader, record_head *head)
{
    const uint8_t *at = read_head(reader, PLAY_UPDATE, HEAD_KEYS + 1, head);
    bool has_pairs = at && reader->data + reader->size - at >= 2 && at[0] == RECORD_KEY_CHANGES &&
                     (at[1] & (MAJOR | 1)) == ARRAY && at[1] < ARRAY + ONE_BYTE;
    return move_to(reader, has_pairs ? at + 1 : NULL);
}
