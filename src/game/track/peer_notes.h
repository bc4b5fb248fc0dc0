/* Saves and restores what a game profile has learned about one connection: its name, slot, details
 * and remembered values. These go by name, so another version of the profile can read them. */
#ifndef GAME_TRACK_PEER_NOTES_H
#define GAME_TRACK_PEER_NOTES_H

#include "game/track/tracker.h"

/* Writes the name and slot first, and leaves out whole items that do not fit. `out` fails only if
 * it has under 7 bytes of room. The notes mark their own end, so more can follow them. */
void peer_notes_write(const tracker *self, const tracked_peer *peer, pt_writer *out);
/* Restores the notes, and tells the agent. The bytes may be anything: at the first malformed item
 * `in` fails, and the items before it stay. A value that the profile does not remember is skipped.
 */
void peer_notes_read(tracker *self, tracked_peer *peer, pt_reader *in);

#endif
