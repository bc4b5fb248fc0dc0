/* Lists the columns that the open table can have, with those that the game's data allows. */
#ifndef TUI_DIALOGS_COLUMN_CHOICES_H
#define TUI_DIALOGS_COLUMN_CHOICES_H

#include "tui/state/dashboard.h"

typedef struct column_choice {
    char key[2 * COLUMN_KEY_SIZE]; /* as a profile spells it */
    bool shown;
} column_choice;

typedef struct column_choices {
    column_choice *items;
    size_t count;
} column_choices;

/* The shown ones come first, in their order. The caller frees the items. */
column_choices column_choices_list(const dashboard *self);

#endif
