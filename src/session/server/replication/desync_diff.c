#include "session/server/replication/desync_diff.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/parse.h"
#include "session/common/fields.h"
#include "session/server/core/agent_bridge.h"
#include "session/server/core/events.h"
#include "session/server/core/server_peer.h"
#include "session/server/replication/desync_report.h"
#include "wire/pairs.h"

enum { MAX_WATCHES = 8, MAX_DIFFERENCES = 32, DIFFERENCES_IN_SUMMARY = 3, DIFF_DEADLINE_MS = 5000 };

/* One record that is being compared. */
typedef struct watch {
    replica *copy; /* NULL once the watch is closed */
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
    one_sided_record one_sided[MAX_WATCHES];
    size_t one_sided_count;
} desync_diff;

/* Viewers see this text, so it holds no address. */
static void describe_sides(buffer *out, const pt_difference *difference)
{
    if (name_equal(difference->field->name, "address")) {
        buffer_puts(out, "hidden here, hidden there");
        return;
    }
    const char *quote = difference->field->kind == PT_TEXT ? "\"" : "";
    buffer_puts(out, quote);
    fields_describe(out, difference->field, &difference->here);
    buffer_printf(out, "%s here, %s", quote, quote);
    fields_describe(out, difference->field, &difference->there);
    buffer_printf(out, "%s there", quote);
}

static void add_reason(buffer *out, bool applies, const char *text)
{
    if (applies)
        buffer_printf(out, "%s%s", out->size ? "; " : "", text);
}

/* "Enemy 31: hp is 20 here, 17 there" */
static void describe_findings(buffer *out, const pt_desync *found)
{
    if (!found->count) {
        buffer_printf(out, "%s %" PRIu64 " at version %" PRIu64 ", but %s", found->type,
                      found->record, found->version,
                      found->partial ? found->why_partial
                                     : "an update has since overwritten the difference");
        return;
    }
    for (size_t i = 0; i < found->count && i < DIFFERENCES_IN_SUMMARY; i++) {
        const pt_difference *each = &found->differences[i];
        buffer_separate(out, "; ");
        if (i == 0 || each->record != each[-1].record)
            buffer_printf(out, "%s %" PRIu64 ": ", each->type, each->record);
        buffer_printf(out, "%s is ", each->field->name);
        describe_sides(out, each);
    }
    if (found->count > DIFFERENCES_IN_SUMMARY)
        buffer_printf(out, "; and %zu more", found->count - DIFFERENCES_IN_SUMMARY);
    if (found->partial)
        buffer_printf(out, " (partial: %s)", found->why_partial);
}

/* A field of the first record is named plainly, and one of another record like "32.hp". */
static void add_detail(pairs *details, const pt_desync *found, const pt_difference *difference)
{
    buffer name = {0};
    buffer sides = {0};
    if (difference->record != found->differences[0].record)
        buffer_printf(&name, "%" PRIu64 ".", difference->record);
    buffer_puts(&name, difference->field->name);
    describe_sides(&sides, difference);
    pt_value value = pt_text(buffer_text(&sides));
    pairs_set(details, buffer_text(&name), &value, NULL);
    buffer_free(&name);
    buffer_free(&sides);
}

static void write_report(pt_session *session, const pt_desync *found, const desync_diff *diff)
{
    if (!pt_agent_wants_report(session->agent, found->peer))
        return;
    char *text = desync_report_text(session, found, diff ? diff->one_sided : NULL,
                                    diff ? diff->one_sided_count : 0);
    pt_agent_add_report(session->agent, found->peer, text);
    free(text);
}

/* `diff` is NULL if there was no memory for one. */
static void report(pt_session *session, server_peer *peer, pt_desync found, const desync_diff *diff)
{
    buffer why_partial = {0};
    buffer findings = {0};
    buffer summary = {0};
    pairs details = {0};
    add_reason(&why_partial, found.partial & PT_PARTIAL_NO_ANSWER,
               "the player did not send its values");
    add_reason(&why_partial, found.partial & PT_PARTIAL_VERSION_GONE,
               "the session no longer had the player's version");
    add_reason(&why_partial, found.partial & PT_PARTIAL_TOO_MANY,
               "there were too many differences to list");
    found.why_partial = buffer_text(&why_partial);
    describe_findings(&findings, &found);
    buffer_printf(&summary, "%s diverged on %s", peer->name, buffer_text(&findings));
    found.summary = buffer_text(&summary);
    found.peer = peer->entry.id;
    found.name = peer->given_name ? peer->given_name : "";
    for (size_t i = 0; i < found.count; i++)
        add_detail(&details, &found, &found.differences[i]);

    pt_agent_set_peer_detail(session->agent, peer->entry.id, DIFFERS_DETAIL,
                             pt_text(buffer_text(&findings)));
    agent_bridge_sync(peer);
    events_emit_with(session, "diverged", peer, found.summary, details.items, details.count);
    write_report(session, &found, diff);
    if (session->handlers.desync)
        session->handlers.desync(session->user, &found);
    pairs_release(&details);
    buffer_free(&summary);
    buffer_free(&findings);
    buffer_free(&why_partial);
}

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

static void note_one_sided(const replica *copy, bool on_server)
{
    desync_diff *self = copy->peer->desync_diff;
    self->one_sided[self->one_sided_count++] = (one_sided_record){
        .record = copy->entry.id, .type = copy->watch->type->name, .on_server = on_server};
}

void desync_diff_unwatch(replica *copy)
{
    if (copy->peer->conn) /* the replicas of a player who has left go too */
        note_one_sided(copy, false);
    close_watch(copy->watch, PT_PARTIAL_VERSION_GONE);
}

static void add_watch(desync_diff *self, replica *copy)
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
    if (!copy->record->values_changed) /* changed values belong to the next version */
        desync_diff_save_version(copy);
    if (copy->peer->conn)
        server_peer_send_id(copy->peer, PLAY_FETCH, copy->entry.id);
}

void desync_diff_start(pt_session *session, replica *trigger, uint64_t version)
{
    server_peer *peer = trigger->peer;
    pt_desync found = {
        .record = trigger->entry.id, .type = trigger->record->type->name, .version = version};
    desync_diff *self = peer->desync_diff = calloc(1, sizeof *self);
    if (!self) {
        found.partial = PT_PARTIAL_VERSION_GONE;
        report(session, peer, found, NULL);
        return;
    }
    self->found = found;
    self->found.differences = self->differences;
    self->deadline_ms = session->now_ms + DIFF_DEADLINE_MS;
    add_watch(self, trigger);
    for (replica *copy = id_map_first(&peer->replicas); copy; copy = id_map_next(copy))
        if (copy->mismatches && copy != trigger)
            add_watch(self, copy);
}

static void compare(desync_diff *self, watch *watched, uint64_t version, pt_value *theirs)
{
    pt_value *ours = row_of(watched, version);
    for (size_t i = 0; i < watched->type->count; i++) {
        if (value_equal(&ours[i], &theirs[i]))
            continue;
        if (self->found.count == MAX_DIFFERENCES) {
            self->found.partial |= PT_PARTIAL_TOO_MANY;
            break;
        }
        self->differences[self->found.count++] = (pt_difference){.record = watched->copy->entry.id,
                                                                 .type = watched->type->name,
                                                                 .version = version,
                                                                 .field = &watched->type->fields[i],
                                                                 .here = ours[i],
                                                                 .there = theirs[i]};
        ours[i] = theirs[i] = pt_none(); /* the difference now owns their text */
    }
    close_watch(watched, 0);
}

void desync_diff_on_fetched(server_peer *peer, message *answer)
{
    replica *copy = id_map_find(&peer->replicas, get_uint(answer, RECORD_KEY_ID));
    uint64_t version = get_uint(answer, RECORD_KEY_VERSION);
    pt_value theirs[PT_MAX_FIELDS] = {0};
    if (!copy || !copy->watch)
        return;
    copy->watch->answered = true;
    if (!version) {
        note_one_sided(copy, true);
        close_watch(copy->watch, PT_PARTIAL_VERSION_GONE);
        return;
    }
    if (!fields_read(get_key(answer, RECORD_KEY_VALUES), copy->watch->type, theirs))
        answer->failed = true;
    else if (copy->watch->versions[version % HASH_HISTORY] == version)
        compare(peer->desync_diff, copy->watch, version, theirs);
    else if (link_backlog(peer->conn) < PLAY_MAX_BACKLOG)
        server_peer_send_id(peer, PLAY_FETCH, copy->entry.id);
    values_release(theirs, PT_MAX_FIELDS);
}

void desync_diff_update(pt_session *session, server_peer *peer)
{
    desync_diff *self = peer->desync_diff;
    if (!self)
        return;
    for (size_t i = 0; i < self->watched; i++)
        if (self->watches[i].copy && peer->conn && session->now_ms < self->deadline_ms)
            return;
    for (watch *each = self->watches; each < self->watches + self->watched; each++)
        if (each->copy)
            close_watch(each, each->answered ? PT_PARTIAL_VERSION_GONE : PT_PARTIAL_NO_ANSWER);
    peer->desync_diff = NULL;
    report(session, peer, self->found, self);
    for (size_t i = 0; i < self->found.count; i++) {
        value_release(&self->differences[i].here);
        value_release(&self->differences[i].there);
    }
    free(self);
}
