/* What the dashboard reads from the terminal's description itself, beside curses. */
#ifndef TUI_TERM_TERMINFO_H
#define TUI_TERM_TERMINFO_H

#include "tui/term/key_sequences.h"
#include "tui/term/palette.h"

/* Whether TERM will do. A terminal that will not is left untouched. */
bool terminfo_check(pt_error *error);

/* The rest need curses to have started. */
palette terminfo_palette(void);
/* Free the list; its texts belong to curses. */
key_sequence *terminfo_keys(void);
/* Appends what undoes curses' use of the screen. */
void terminfo_append_farewell(buffer *out);

#endif
