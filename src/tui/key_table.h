/* The key table, with a row for everything that a key can do. The profile's [keys], the help, the
 * footer's hints and the man page all come from it. */
#ifndef TUI_KEY_TABLE_H
#define TUI_KEY_TABLE_H

#include "tui/state/keymap.h"

/* Ends with a row that has no name. */
extern const key_action key_actions[];

#endif
