/* Lists of `author:name` ids: the mods that a session needs, or that a player has. */
#ifndef SESSION_COMMON_MODS_H
#define SESSION_COMMON_MODS_H

#include "base/buffer.h"
#include "peertop/codec.h"
#include "peertop/session.h"
#include "session/common/protocol.h"

typedef struct mod_list {
    char ids[PT_MAX_MODS][PLAY_MAX_ID + 1];
    size_t count;
} mod_list;

/* `text` has commas between the ids, and may be NULL. */
bool mods_parse(mod_list *out, const char *text, pt_error *error);
void mods_write(pt_writer *writer, const mod_list *mods);
/* Appends the needed ids that the encoded array `held` lacks, and returns their count. `held` may
 * be NULL. A long list is cut, and ends like "and 3 more". */
size_t mods_missing(const mod_list *needed, pt_reader *held, buffer *out);

#endif
