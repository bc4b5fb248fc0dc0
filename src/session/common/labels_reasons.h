/* Version labels, the reasons for closing a connection, and the names of a node's states. */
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

/* An unknown close code becomes PT_REASON_TRANSPORT_ERROR. */
pt_reason reason_from_code(uint64_t code);
/* The default text, for when the server gave none. */
const char *reason_meaning(pt_reason reason);
/* What an admin can do about it, or NULL. */
const char *reason_advice(pt_reason reason);

#endif
