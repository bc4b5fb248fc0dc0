/* The extra messages in history and recordings, which hold what the console knows and the session
 * does not. docs/spec/recording-format.md explains them. No number is reused. */
#ifndef MIRROR_HISTORY_MESSAGES_H
#define MIRROR_HISTORY_MESSAGES_H

#include "mirror/mirror.h"

typedef enum history_message {
    HISTORY_MOMENT = 128,
    HISTORY_NOTE, /* an EVENT's or a PACKET's keys, with no number */
    HISTORY_MARK,
    HISTORY_FEED,
    HISTORY_TREND,
    HISTORY_CHANGES,
    HISTORY_TRAFFIC_TREND
} history_message;

enum { MOMENT_TIME };
enum { NOTE_IS_PACKET = 20 };
/* The rest start with the key ROWS_TABLE, and all except FEED also have ROWS_ID. */
enum { MARK_ALERTED = 2 };
enum { FEED_BEFORE = 1, FEED_LAST_NUMBER };
enum { TREND_SAMPLES = 2 }; /* of TRAFFIC_TREND too */
enum { CHANGES_AGES = 2 };

/* Like mirror_apply(), but also accepts the messages above. */
bool mirror_replay(session_mirror *self, message *in);
/* Adds an event that the console itself raises. */
void mirror_note(session_mirror *self, const char *kind, pt_id peer, const char *text);
/* Removes the oldest events that are from before a time, up to the id `last`. */
void mirror_forget_events(session_mirror *self, int64_t before_ms, pt_id last);
/* Sets whether an alert marks a peer or a record. */
void mirror_mark(session_mirror *self, admin_table which, pt_id id, bool alerted);

#endif
