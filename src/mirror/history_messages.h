/* The messages that history and recordings hold beside the session's own, for what the console
 * knows and the session does not. docs/recording.md explains them. No number is ever reused. */
#ifndef MIRROR_HISTORY_MESSAGES_H
#define MIRROR_HISTORY_MESSAGES_H

#include "base/buffer.h"
#include "mirror/mirror.h"

typedef enum kept_message {
    KEPT_MOMENT = 128,
    KEPT_NOTE, /* an EVENT's or a PACKET's keys, with no number */
    KEPT_MARK,
    KEPT_FEED,
    KEPT_TREND,
    KEPT_CHANGES
} kept_message;

enum { MOMENT_TIME };
enum { NOTE_IS_PACKET = 20 };
/* The others start with ROWS_TABLE, and but for FEED go on with ROWS_ID. */
enum { MARK_ALERTED = 2 };
enum { FEED_BEFORE = 1, FEED_LAST_NUMBER };
enum { TREND_RTT = 2 };
enum { CHANGES_AGES = 2 };

enum { KEPT_LARGEST = 1 << 17 }; /* no message is larger */

/* model_apply() for a message of either sort. */
bool model_replay(model *self, message *in);
/* Appends the messages that make an empty model into this one. */
void model_snapshot(const model *self, buffer *out);
/* Stands still while the original moves on. NULL if memory runs out. */
model *model_copy(const model *original);

#endif
