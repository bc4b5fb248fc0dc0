#include "game/commands/confirmations.h"

#include <stdlib.h>
#include <utlist.h>

#include "app/xalloc.h"

typedef struct pending_command {
    pt_id call;
    const step *confirm;
    pt_id *peers; /* those who have yet to confirm; with none, any connection will do */
    size_t peer_count;
    uint64_t deadline_ms;
    datum *asked; /* the command's values, for asked.NAME; indexed by symbol */
    char *success;
    struct pending_command *prev, *next;
} pending_command;

void confirmations_await(confirmations *self, const sent_command *sent)
{
    const game_profile *profile = self->tracker->profile;
    pending_command *added = xcalloc(1, sizeof *added);
    *added = (pending_command){.call = sent->call,
                               .confirm = sent->confirm,
                               .deadline_ms = self->tracker->now_ms + sent->wait_ms,
                               .asked = xcalloc(profile->symbol_count, sizeof(datum)),
                               .success = sent->success};
    for (size_t i = 0; i < profile->symbol_count; i++) {
        datum given = profile->symbols[i].asked ? scope_get(sent->names, profile->symbols[i].asked)
                                                : (datum){0};
        value_store(&added->asked[i].value, &given.value, NULL);
        added->asked[i].labels = given.labels;
    }
    for (const tracked_peer *one = self->tracker->peers; one; one = one->next)
        if (sent->target ? one == sent->target : sent->confirm->layout->from == FROM_PLAYER)
            *PUSH(added->peers, added->peer_count) = one->id;
    DL_APPEND(self->pending, added);
    pt_agent_progress(self->tracker->agent, sent->call, "sent; waiting for %s",
                      sent->confirm->layout->name);
}

static void remove_pending(confirmations *self, pending_command *ended)
{
    for (size_t i = 0; i < self->tracker->profile->symbol_count; i++)
        value_release(&ended->asked[i].value);
    DL_DELETE(self->pending, ended);
    free(ended->asked);
    free(ended->peers);
    free(ended->success);
    free(ended);
}

static bool condition_holds(const confirmations *self, const pending_command *one, scope *fields)
{
    const game_profile *profile = self->tracker->profile;
    size_t bindings = fields->count;
    for (size_t i = 0; i < profile->symbol_count; i++)
        if (profile->symbols[i].asked)
            scope_bind(fields, (symbol)i, one->asked[i]);
    bool holds = scope_holds(fields, &one->confirm->only_if);
    fields->count = bindings;
    return holds;
}

/* Records that `source` has confirmed. True if the command needs no further confirmation. */
static bool mark_confirmed(pending_command *one, const tracked_peer *source)
{
    if (source->id == 0 || one->peer_count == 0)
        return one->confirm->layout->from != FROM_PLAYER;
    for (size_t i = 0; i < one->peer_count; i++)
        if (one->peers[i] == source->id)
            one->peers[i] = one->peers[--one->peer_count];
    return one->peer_count == 0;
}

void confirmations_match(void *user, const layout *message, unsigned from, decoder *decoded)
{
    const confirmations *self = user;
    /* If the server can send this message too, a player's could be forged, and is ignored. */
    if (from == FROM_PLAYER && message->from != FROM_PLAYER)
        return;
    for (const pending_command *one = self->pending; one; one = one->next)
        if (one->confirm->layout == message && condition_holds(self, one, decoded->names))
            decoder_add_confirmation(decoded, one->confirm, one->call);
}

void confirmations_complete(confirmations *self, const tracked_peer *source, const decoder *decoded)
{
    for (size_t i = 0; self->pending && i < decoded->effect_count; i++) {
        const effect *found = &decoded->effects[i];
        pending_command *one = found->step->kind == STEP_CONFIRM ? self->pending : NULL;
        while (one && one->call != found->value.value.as.natural)
            one = one->next;
        if (one && mark_confirmed(one, source)) {
            pt_agent_answer(self->tracker->agent, one->call, PT_DONE, "%s", one->success);
            remove_pending(self, one);
        }
    }
}

void confirmations_expire(confirmations *self)
{
    for (pending_command *one = self->pending, *next; one; one = next) {
        next = one->next;
        if (self->tracker->now_ms < one->deadline_ms)
            continue;
        pt_agent_answer(self->tracker->agent, one->call, PT_UNCONFIRMED,
                        "it was sent, but no %s came to confirm it", one->confirm->layout->name);
        remove_pending(self, one);
    }
}

void confirmations_close(confirmations *self)
{
    while (self->pending)
        remove_pending(self, self->pending);
}
