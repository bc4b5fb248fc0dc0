/* The messages that history and recordings hold beside the session's own, for what the console
 * knows and the session does not. docs/spec/recording-format.md explains them. No number is ever
 * reused. */
#ifndef MIRROR_HISTORY_MESSAGES_H
#define MIRROR_HISTORY_MESSAGES_H

#include "base/buffer.h"
#include "mirror/mirror.h"

typedef enum history_message {
    HISTORY_MOMENT = 128,
    HISTORY_NOTE, /* an EVENT's or a PACKET's keys, with no number */
    HISTORY_MARK,
    HISTORY_FEED,
    HISTORY_TREND,
    HISTORY_CHANGES
} history_message;

enum { MOMENT_TIME };
enum { NOTE_IS_PACKET = 20 };
/* The others start with ROWS_TABLE, and but for FEED go on with ROWS_ID. */
enum { MARK_ALERTED = 2 };
enum { FEED_BEFORE = 1, FEED_LAST_NUMBER };
enum { TREND_RTT = 2 };
enum { CHANGES_AGES = 2 };

enum { HISTORY_LARGEST = 1 << 17 }; /* no message is larger */

/* mirror_apply() for a message of either sort. */
bool mirror_replay(session_mirror *self, message *in);
/* Appends the messages that make an empty model into this one. */
void mirror_keyframe(const session_mirror *self, buffer *out);
/* Stands still while the original moves on. NULL if memory runs out. */
session_mirror *mirror_copy(const session_mirror *original);

#endif
