/* Adding and removing the mirror's rows, for the files of this folder. */
#ifndef MIRROR_ROWS_H
#define MIRROR_ROWS_H

#include "mirror/mirror.h"

/* Adds what a message with an EVENT's keys says. `packet` is NULL for an event. */
bool rows_take_event(mirror_feed *feed, message *in, const packet_sample *packet);

static inline void rows_show_tap(const session_mirror *self, const message *in)
{
    if (self->tap.see)
        self->tap.see(self->tap.user, self, in);
}

/* These make an empty row, and give NULL if memory runs out. */
mirror_peer *rows_add_peer(session_mirror *self, pt_id id);
mirror_record *rows_add_record(session_mirror *self, pt_id id, const record_type *type);
mirror_event *rows_add_event(mirror_feed *feed, int64_t time_ms, const char *kind,
                             const char *text);
bool rows_set_owner(session_mirror *self, mirror_record *record, pt_id owner);
bool rows_set_packet(mirror_event *event, const packet_sample *packet);
/* Finds or makes it. NULL too if the table is neither the bans nor the admins. */
mirror_entry *rows_entry(session_mirror *self, uint64_t which, pt_id id);

void rows_journal(session_mirror *self, pt_id record);
/* A record is shown with its owner's name, and so changes when that does. */
void rows_journal_owned(session_mirror *self, pt_id owner);

void rows_remove_entry(session_mirror *self, uint64_t which, pt_id id);
void rows_remove_peer(session_mirror *self, mirror_peer *peer);
void rows_remove_record(session_mirror *self, mirror_record *record);
/* Emptying the types empties the records too. */
void rows_clear(session_mirror *self, admin_table which);

#endif
