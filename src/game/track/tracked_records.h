/* The records that a game's packets describe, found by their type and the game's own key. */
#ifndef GAME_TRACK_TRACKED_RECORDS_H
#define GAME_TRACK_TRACKED_RECORDS_H

#include "game/track/tracker.h"

/* Sets the fields that are known. The owner changes only with `sets_owner`; NULL is nobody. */
void tracked_records_update(tracker *self, size_t type, const pt_value *key, const datum *fields,
                            bool sets_owner, tracked_peer *owner);
void tracked_records_delete(tracker *self, size_t type, const pt_value *key);
/* Removes those of one type, or with SIZE_MAX of all. */
void tracked_records_clear(tracker *self, size_t type);
void tracked_records_remove_owned(tracker *self, tracked_peer *owner);

/* A datum as a value of the kind wanted, using `scratch` for text. Unknown if it cannot be. */
pt_value datum_as(const datum *given, pt_kind kind, buffer *scratch);

#endif
