/* Formats text from the session for the screen, leaving out addresses while the user hides them. */
#ifndef TUI_STATE_DISPLAY_H
#define TUI_STATE_DISPLAY_H

#include "tui/state/dashboard.h"

/* Whether the value of a fact, detail or field with this name is hidden. */
bool display_hides(const dashboard *self, const char *name);
/* Both append a value, or "hidden". */
void display_pair(buffer *out, const dashboard *self, const pt_pair *pair);
void display_field(buffer *out, const dashboard *self, const mirror_record *record, size_t field,
                   bool exact);
/* A field as a table shows it, or with an `axis` from 0, one component of it. */
fixed_text display_part(const dashboard *self, const mirror_record *record, size_t field, int axis);
/* The colour of a record type, in every view. */
tone display_type_tone(const dashboard *self, const record_type *type);
/* Returns `text`, without the address of the session at `where` if addresses are hidden. */
fixed_text display_concealed(const dashboard *self, const target *where, const char *text);
/* Returns the value of a fact or a detail if it is text, and otherwise NULL. */
const char *display_find_text(const pairs *list, const char *name);
/* Returns "Mika (id 7)". */
fixed_text display_peer(const session_mirror *session, pt_id peer);

#endif
