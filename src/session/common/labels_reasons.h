/* The terms on which a connection begins and ends: labels and reasons. */
#ifndef SESSION_COMMON_LABELS_REASONS_H
#define SESSION_COMMON_LABELS_REASONS_H

#include "peertop/session.h"
#include "session/common/protocol.h"

enum { LABEL_COUNT = 3 };

/* Build, content and mod, in the order of their keys from JOIN_BUILD. */
typedef struct label_set {
    char text[LABEL_COUNT][PLAY_MAX_LABEL + 1];
} label_set;

extern const char *const label_names[LABEL_COUNT];

bool labels_copy(label_set *out, const pt_labels *labels, pt_error *error);

/* A close code that is no reason of ours is a transport error. */
pt_reason reason_from_code(uint64_t code);
/* What to tell a player when the session's own words did not arrive. */
const char *reason_meaning(pt_reason reason);
/* What an admin can do about it, or NULL. */
const char *reason_advice(pt_reason reason);

#endif
