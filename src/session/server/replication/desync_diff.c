#include "session/server/replication/desync_diff.h"

#include <stdlib.h>

#include "session/common/fields.h"
#include "session/server/core/server_peer.h"
#include "session/server/replication/desync_text.h"

enum { MAX_WATCHES = 8, MAX_DIFFERENCES = 32, DIFF_DEADLINE_MS = 5000 };

/* One record under inquiry. */
typedef struct watch {
    replica *copy; /* NULL once it is settled */
    const record_type *type;
    bool answered;
    uint64_t versions[HASH_HISTORY];
    pt_value *past; /* a row of values for each of `versions` */
} watch;

typedef struct desync_diff {
    pt_desync found;
    uint64_t deadline_ms;
    watch watches[MAX_WATCHES];
    size_t watched;
    pt_difference differences[MAX_DIFFERENCES];
} desync_diff;

static pt_value *row_of(const watch *self, uint64_t version)
{
    return self->past + version % HASH_HISTORY * self->type->count;
}

void desync_diff_save_version(const replica *copy)
{
    watch *self = copy->watch;
    uint64_t version = copy->record->view.version;
    bool kept = fields_copy(self->type, row_of(self, version), copy->record->values);
    self->versions[version % HASH_HISTORY] = kept ? version : 0;
}

static void close_watch(watch *self, unsigned partial)
{
    self->copy->peer->desync_diff->found.partial |= partial;
    self->copy->watch = NULL;
    self->copy = NULL;
    values_release(self->past, HASH_HISTORY * self->type->count);
    free(self->past);
}

void desync_diff_unwatch(replica *copy)
{
    close_watch(copy->watch, PT_PARTIAL_VERSION_GONE);
}

static void add_watch(pt_session *session, desync_diff *self, replica *copy)
{
    const record_type *type = copy->record->type;
    pt_value *past =
        self->watched < MAX_WATCHES ? calloc(HASH_HISTORY * type->count + 1, sizeof *past) : NULL;
    if (!past) {
        self->found.partial |= PT_PARTIAL_TOO_MANY;
        return;
    }
    copy->watch = &self->watches[self->watched++];
    *copy->watch = (watch){.copy = copy, .type = type, .past = past};
    if (!copy->record->values_changed) /* or else they are already the next version's */
        desync_diff_save_version(copy);
    if (copy->peer->conn)
        server_peer_send_id(session, copy->peer, PLAY_FETCH, copy->entry.id);
}

void desync_diff_start(pt_session *session, replica *trigger, uint64_t version)
{
    server_peer *peer = trigger->peer;
    pt_desync found = {
        .record = trigger->entry.id, .type = trigger->record->type->name, .version = version};
    desync_diff *self = peer->desync_diff = calloc(1, sizeof *self);
    if (!self) {
        found.partial = PT_PARTIAL_VERSION_GONE;
        desync_text_report(session, peer, found);
        return;
    }
    self->found = found;
    self->found.differences = self->differences;
    self->deadline_ms = session->now_ms + DIFF_DEADLINE_MS;
    add_watch(session, self, trigger);
    for (replica *copy = id_map_first(&peer->replicas); copy; copy = id_map_next(copy))
        if (copy->mismatches && copy != trigger)
            add_watch(session, self, copy);
}

static void add_difference(desync_diff *self, pt_difference difference, const pt_value *here,
                           const pt_value *there)
{
    if (self->found.count < MAX_DIFFERENCES && value_store(&difference.here, here, NULL) &&
        value_store(&difference.there, there, NULL)) {
        self->differences[self->found.count++] = difference;
    } else {
        value_release(&difference.here);
        self->found.partial |= PT_PARTIAL_TOO_MANY;
    }
}

static void compare(desync_diff *self, watch *watched, uint64_t version, const pt_value *theirs)
{
    const pt_value *ours = row_of(watched, version);
    pt_difference difference = {
        .record = watched->copy->entry.id, .type = watched->type->name, .version = version};
    for (size_t i = 0; i < watched->type->count; i++) {
        difference.field = &watched->type->fields[i];
        if (!value_equal(&ours[i], &theirs[i]))
            add_difference(self, difference, &ours[i], &theirs[i]);
    }
    close_watch(watched, 0);
}

void desync_diff_on_fetched(pt_session *session, server_peer *peer, message *answer)
{
    replica *copy = id_map_find(&peer->replicas, get_uint(answer, RECORD_KEY_ID));
    uint64_t version = get_uint(answer, RECORD_KEY_VERSION);
    pt_value theirs[PT_MAX_FIELDS] = {0};
    if (!copy || !copy->watch)
        return;
    copy->watch->answered = true;
    if (!version)
        close_watch(copy->watch, PT_PARTIAL_VERSION_GONE);
    else if (!fields_read(get_key(answer, RECORD_KEY_VALUES), copy->watch->type, theirs))
        answer->failed = true;
    else if (copy->watch->versions[version % HASH_HISTORY] == version)
        compare(peer->desync_diff, copy->watch, version, theirs);
    else if (link_backlog(peer->conn) < PLAY_MAX_BACKLOG)
        server_peer_send_id(session, peer, PLAY_FETCH, copy->entry.id);
    values_release(theirs, PT_MAX_FIELDS);
}

static bool is_complete(const desync_diff *self)
{
    for (size_t i = 0; i < self->watched; i++)
        if (self->watches[i].copy)
            return false;
    return true;
}

void desync_diff_update(pt_session *session, server_peer *peer)
{
    desync_diff *self = peer->desync_diff;
    if (!self || (peer->conn && session->now_ms < self->deadline_ms && !is_complete(self)))
        return;
    for (watch *each = self->watches; each < self->watches + self->watched; each++)
        if (each->copy)
            close_watch(each, each->answered ? PT_PARTIAL_VERSION_GONE : PT_PARTIAL_NO_ANSWER);
    peer->desync_diff = NULL;
    desync_text_report(session, peer, self->found);
    for (size_t i = 0; i < self->found.count; i++) {
        value_release(&self->differences[i].here);
        value_release(&self->differences[i].there);
    }
    free(self);
}
