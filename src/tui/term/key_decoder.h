/* Turns the bytes from a terminal into keys, clicks and pastes. No part of an escape sequence or of
 * a paste is ever taken for a key. It owns no descriptor and reads no clock. */
#ifndef TUI_TERM_KEY_DECODER_H
#define TUI_TERM_KEY_DECODER_H

#include <wchar.h>

#include "tui/term/key_sequences.h"

enum {
    KEY_DECODER_MAX_READ = 4096,
    /* After this much silence a broken sequence is forgotten, and one key ends an open paste. */
    KEY_DECODER_GIVE_UP_MS = 1000
};

typedef enum key_state {
    KEYS_PLAIN,
    KEYS_ESCAPE,
    KEYS_ALT_CHARACTER, /* in one of several bytes, after an Esc */
    KEYS_SEQUENCE,      /* after Esc [ or Esc O */
    KEYS_MOUSE,         /* in the three bytes after Esc [ M */
    KEYS_STRING         /* in a reply such as Esc ] ... BEL */
} key_state;

/* Start with the first three filled in, and the rest zeroed. */
typedef struct key_decoder {
    uint64_t escape_wait_ms;       /* an Esc with nothing after it for this long is the Esc key */
    uint64_t alt_wait_ms;          /* and so is one that a key follows after this long */
    const key_sequence *more_keys; /* may be NULL */

    char bytes[KEY_DECODER_MAX_READ];
    size_t size, at;
    uint64_t heard_ms, silence_ms;
    bool escape_expired; /* the last input was an Esc that nothing followed in time */
    bool escape_waits;   /* an Esc key comes before the bytes */

    key_state state;
    bool with_alt;
    char sequence[32];
    size_t length; /* of the sequence, even where that is more than was kept */
    mbstate_t character;

    size_t marker_length; /* how much of the start or end of a paste the last bytes were */
    bool pasting, pasted_text, pasted_break;
    char pasted[1024];
} key_decoder;

/* Takes the bytes of one read, KEY_DECODER_ROOM at most, once key_decoder_next() has given false.
 * They are in the locale's encoding. */
void key_decoder_feed(key_decoder *self, const char *bytes, size_t size, uint64_t now_ms);
bool key_decoder_next(key_decoder *self, input *out);
/* Call it when there was nothing to read. True if that makes an input. */
bool key_decoder_idle(key_decoder *self, uint64_t now_ms, input *out);
/* How soon key_decoder_idle() should be called; UINT64_MAX if it has nothing to decide soon. */
uint64_t key_decoder_timeout_ms(const key_decoder *self, uint64_t now_ms);

#endif
