/* The fields pinned to the watch panel, and their recent values, read out of the history. */
#ifndef TUI_STATE_PINS_H
#define TUI_STATE_PINS_H

#include "history/history.h"

enum { MAX_PINS = 12, PIN_SPAN_MS = 60000, PIN_AXES = 4 };

typedef struct pin {
    uint64_t incarnation; /* a session that restarts reuses ids */
    pt_id id;
    char type[PT_MAX_NAME + 1];
    char name[PT_MAX_NAME + 3]; /* "hp" or "position.x" */
    size_t field;
    pt_kind kind;
    int axis;          /* -1 for the whole field */
    size_t lines;      /* how many numbers it has: one, a vector's, or none for text */
    int64_t pinned_ms; /* a moment at which the record existed */
} pin;

typedef struct pin_moment pin_moment;

/* Zeroed, it is empty. It must not move while it has pins. */
typedef struct pins {
    pin items[MAX_PINS];
    size_t count;
    int value_width; /* in the panel; it never narrows */

    playhead reader; /* one for all, because reading a large session's history is slow */
    pin_moment *moments;
    size_t moment_count;
    int64_t from_ms; /* `moments` is complete from here to the reader */
} pins;

pin pin_of(const session_mirror *session, const mirror_record *record, size_t field, int axis,
           int64_t moment_ms);
/* The pin's record in this mirror; NULL if it has none. */
const mirror_record *pin_record(const pin *self, const session_mirror *session);

/* The position of the same pin, or -1. */
int pins_find(const pins *self, const pin *wanted);
/* False if there are MAX_PINS already. */
bool pins_add(pins *self, const pin *added);
void pins_remove(pins *self, size_t position);
void pins_clear(pins *self);

/* Reads what is missing of the PIN_SPAN_MS before `until_ms`. */
void pins_follow(pins *self, const history *past, int64_t until_ms);
/* Fills `out` with one of a pin's numbers at `count` times, `step_ms` apart, that end at
 * `until_ms`. A time with no figure gets NAN. */
void pins_sample(const pins *self, size_t position, size_t line, int64_t until_ms, int64_t step_ms,
                 double *out, size_t count);

#endif
