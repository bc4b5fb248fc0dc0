/* What a player must match to join: version labels, and a list of mods' `author:name` ids. */
#ifndef SESSION_COMMON_MODS_H
#define SESSION_COMMON_MODS_H

#include "base/buffer.h"
#include "peertop/codec.h"
#include "peertop/session.h"
#include "session/common/protocol.h"

enum { LABEL_COUNT = 3 };

/* Build, content and mod, in the order of their keys from JOIN_BUILD. */
typedef struct label_set {
    char text[LABEL_COUNT][PLAY_MAX_LABEL + 1];
} label_set;

typedef struct mod_list {
    char ids[PT_MAX_MODS][PLAY_MAX_ID + 1];
    size_t count;
} mod_list;

extern const char *const label_names[LABEL_COUNT];

bool labels_copy(label_set *out, const pt_labels *labels, pt_error *error);
/* `text` has commas between the ids, and may be NULL. */
bool mods_parse(mod_list *out, const char *text, pt_error *error);
/* Appends the needed ids that the encoded array `held` lacks, and returns their count. `held` may
 * be NULL. A long list is cut, and ends like "and 3 more". */
size_t mods_missing(const mod_list *needed, pt_reader *held, buffer *out);

#endif
