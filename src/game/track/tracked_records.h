/* The records that a game's packets describe, found by their type and the game's own key. */
#ifndef GAME_TRACK_TRACKED_RECORDS_H
#define GAME_TRACK_TRACKED_RECORDS_H

#include "game/track/tracker.h"

/* Creates the record if need be, and sets the fields that have a value. Its owner changes only with
 * `sets_owner`, and NULL is then no owner. */
void tracked_records_update(tracker *self, size_t type, const pt_value *key, const datum *fields,
                            bool sets_owner, tracked_peer *owner);
void tracked_records_delete(tracker *self, size_t type, const pt_value *key);
/* Removes the records of one type, or all of them if `type` is SIZE_MAX. */
void tracked_records_clear(tracker *self, size_t type);
void tracked_records_remove_owned(tracker *self, tracked_peer *owner);

#endif
