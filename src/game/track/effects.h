/* Applies a decoded packet's effects to the tracked peers, the records and the agent. */
#ifndef GAME_TRACK_EFFECTS_H
#define GAME_TRACK_EFFECTS_H

#include "game/track/tracker.h"

/* `decoded` must just have decoded a packet of the connection `source`. */
void effects_apply(tracker *self, tracked_peer *source, bool from_player, const decoder *decoded)
    __attribute__((nonnull));
/* Appends an effect's text, with the subject's name for {peer}. */
void effects_append_text(buffer *out, const char *text, const tracked_peer *subject);

#endif
