#include "gateway/confirmations.h"

#include <stdlib.h>
#include <utlist.h>

#include "app/xalloc.h"

/* A command that has been sent, and waits for its confirmation. */
typedef struct awaited {
    pt_id call;
    const step *confirm;
    pt_id *peers; /* those who have yet to confirm; with none, any connection will do */
    size_t peer_count;
    uint64_t deadline_ms;
    datum *asked; /* by symbol */
    char *success;
    struct awaited *prev, *next;
} awaited;

void confirmations_await(confirmations *self, const sent_command *sent)
{
    const game_profile *profile = self->tracker->profile;
    awaited *added = xcheck(calloc(1, sizeof *added));
    *added = (awaited){.call = sent->call,
                       .confirm = sent->confirm,
                       .deadline_ms = self->tracker->now_ms + sent->wait_ms,
                       .asked = xcheck(calloc(profile->symbol_count, sizeof(datum))),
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
    DL_APPEND(self->waiting, added);
    pt_agent_progress(self->tracker->agent, sent->call, "sent; waiting for %s",
                      sent->confirm->layout->name);
}

static void finish(confirmations *self, awaited *ended)
{
    for (size_t i = 0; i < self->tracker->profile->symbol_count; i++)
        value_release(&ended->asked[i].value);
    DL_DELETE(self->waiting, ended);
    free(ended->asked);
    free(ended->peers);
    free(ended->success);
    free(ended);
}

static bool condition_holds(const confirmations *self, const awaited *one, scope *fields)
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

/* True if nobody else has yet to confirm. */
static bool strike_off(awaited *one, const tracked_peer *source)
{
    if (source->id == 0 || one->peer_count == 0)
        return one->confirm->layout->from != FROM_PLAYER;
    for (size_t i = 0; i < one->peer_count; i++)
        if (one->peers[i] == source->id)
            one->peers[i] = one->peers[--one->peer_count];
    return one->peer_count == 0;
}

void confirmations_match(confirmations *self, const layout *message, unsigned from, decoder *read)
{
    /* Where the server can confirm, a player's word is not taken for it. */
    if (from == FROM_PLAYER && message->from != FROM_PLAYER)
        return;
    for (const awaited *one = self->waiting; one; one = one->next)
        if (one->confirm->layout == message && condition_holds(self, one, read->names))
            decoder_note_confirmation(read, one->confirm, one->call);
}

void confirmations_complete(confirmations *self, const tracked_peer *source, const decoder *read)
{
    for (size_t i = 0; self->waiting && i < read->effect_count; i++) {
        const effect *heard = &read->effects[i];
        awaited *one = heard->step->kind == STEP_CONFIRM ? self->waiting : NULL;
        while (one && one->call != heard->value.value.as.natural)
            one = one->next;
        if (one && strike_off(one, source)) {
            pt_agent_answer(self->tracker->agent, one->call, PT_DONE, "%s", one->success);
            finish(self, one);
        }
    }
}

void confirmations_expire(confirmations *self)
{
    for (awaited *one = self->waiting, *next; one; one = next) {
        next = one->next;
        if (self->tracker->now_ms < one->deadline_ms)
            continue;
        pt_agent_answer(self->tracker->agent, one->call, PT_UNCONFIRMED,
                        "it was sent, but no %s came to confirm it", one->confirm->layout->name);
        finish(self, one);
    }
}

void confirmations_close(confirmations *self)
{
    for (awaited *one = self->waiting, *next; one; one = next) {
        next = one->next;
        finish(self, one);
    }
}
