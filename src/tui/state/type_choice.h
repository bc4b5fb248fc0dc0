/* Decides which table Records shows: that of one type, or that of all. The user picks one, and a
 * filter overrules that for as long as it leaves a single type. */
#ifndef TUI_STATE_TYPE_CHOICE_H
#define TUI_STATE_TYPE_CHOICE_H

#include "tui/state/view_state.h"

/* After a filter changes, the table changes by itself at most twice, so that records which come and
 * go cannot make it flicker. */
typedef enum choice_stage {
    CHOICE_OPEN,     /* nothing has matched yet */
    CHOICE_NARROWED, /* one type has matched, and is shown until another does */
    CHOICE_SETTLED
} choice_stage;

/* Zeroed, nothing has been picked. Type names are "" for all. */
typedef struct type_choice {
    char picked[PT_MAX_NAME + 1], shown[PT_MAX_NAME + 1];
    bool has_picked;
    choice_stage stage;
    buffer filter; /* the text that `stage` is about */
} type_choice;

/* NULL picks all. */
void type_choice_pick(type_choice *self, view_state *table, const record_type *type);
/* Call when the rows have been refreshed. It may show another table, and outdate them. */
void type_choice_update(type_choice *self, view_state *table, const session_mirror *session);
void type_choice_free(type_choice *self);

#endif
