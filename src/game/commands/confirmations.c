#include "game/commands/confirmations.h"

#include <stdlib.h>
#include <utlist.h>

#include "app/xalloc.h"
#include "game/track/effects.h"

typedef struct pending_command {
    pt_id call;
    const game_command *command;
    const step *confirm;
    const game_sender *sender;
    pt_id target;
    bool sent_to_players;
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
                               .command = sent->command,
                               .confirm = sent->confirm,
                               .sender = sent->sender,
                               .target = sent->target ? sent->target->id : 0,
                               .sent_to_players = sent->sent_to_players,
                               .deadline_ms = self->tracker->now_ms +
                                              (uint64_t)(sent->command->wait_seconds * 1000),
                               .asked = xcalloc(profile->symbol_count, sizeof(datum)),
                               .success = sent->success};
    for (size_t i = 0; i < profile->symbol_count; i++) {
        datum given = profile->symbols[i].asked ? scope_get(sent->names, profile->symbols[i].asked)
                                                : (datum){0};
        value_store(&added->asked[i].value, &given.value, NULL);
        added->asked[i].labels = given.labels;
    }
    for (const tracked_peer *one = self->tracker->peers; one && sent->confirm; one = one->next)
        if (sent->target ? one == sent->target : sent->confirm->layout->from == FROM_PLAYER)
            *PUSH(added->peers, added->peer_count) = one->id;
    DL_APPEND(self->pending, added);
    pt_agent_progress(self->tracker->agent, sent->call, "sent; waiting for %s",
                      sent->confirm ? sent->confirm->layout->name : "a possible refusal");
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

static const step *find_failure(const game_command *command, const layout *message, scope *fields)
{
    for (const step *one = command->steps; one < command->steps + command->count; one++)
        if (one->kind == STEP_FAIL && one->layout == message && scope_holds(fields, &one->only_if))
            return one;
    return NULL;
}

/* A message that matches a `fail` never confirms. */
static void match_command(const pending_command *one, const layout *message, decoder *decoded)
{
    scope *fields = decoded->names;
    size_t bindings = fields->count;
    for (size_t i = 0; i < fields->profile->symbol_count; i++)
        if (fields->profile->symbols[i].asked)
            scope_bind(fields, (symbol)i, one->asked[i]);
    const step *failure = find_failure(one->command, message, fields);
    if (failure)
        decoder_add_answer(decoded, failure, one->call);
    else if (one->confirm && one->confirm->layout == message &&
             scope_holds(fields, &one->confirm->only_if))
        decoder_add_answer(decoded, one->confirm, one->call);
    fields->count = bindings;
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
        match_command(one, message, decoded);
}

/* An error that the game sends to some other player is about that player's own request. */
static bool can_fail(const pending_command *one, const tracked_peer *source)
{
    return source->id == 0 || (one->target ? source->id == one->target : one->sent_to_players);
}

static void answer_failed(const confirmations *self, const tracked_peer *source,
                          const effect *failure)
{
    buffer label = {0};
    buffer text = {0};
    pt_value given = datum_as(&failure->value, PT_TEXT, &label);
    effects_append_text(&text, given.kind == PT_TEXT ? given.as.text : "", source);
    if (text.size == 0)
        buffer_printf(&text, "the game answered with %s", failure->step->layout->name);
    pt_agent_answer(self->tracker->agent, failure->call, PT_FAILED, "%s", buffer_text(&text));
    buffer_free(&label);
    buffer_free(&text);
}

void confirmations_complete(confirmations *self, const tracked_peer *source, const decoder *decoded)
{
    for (size_t i = 0; self->pending && i < decoded->effect_count; i++) {
        const effect *found = &decoded->effects[i];
        bool fails = found->step->kind == STEP_FAIL;
        pending_command *one = step_awaits(found->step) ? self->pending : NULL;
        while (one && one->call != found->call)
            one = one->next;
        if (!one || !(fails ? can_fail(one, source) : mark_confirmed(one, source)))
            continue;
        if (fails)
            answer_failed(self, source, found);
        else
            pt_agent_answer(self->tracker->agent, one->call, PT_DONE, "%s", one->success);
        remove_pending(self, one);
    }
}

void confirmations_expire(confirmations *self)
{
    for (pending_command *one = self->pending, *next; one; one = next) {
        next = one->next;
        if (self->tracker->now_ms < one->deadline_ms)
            continue;
        if (one->confirm)
            pt_agent_answer(self->tracker->agent, one->call, PT_UNCONFIRMED,
                            "it was sent, but no %s came to confirm it",
                            one->confirm->layout->name);
        else
            sender_answer_sent(one->sender, self->tracker->agent, one->call, one->success);
        remove_pending(self, one);
    }
}

void confirmations_abandon(confirmations *self, const char *why)
{
    while (self->pending) {
        pt_agent_answer(self->tracker->agent, self->pending->call, PT_UNCONFIRMED,
                        "it was sent, but %s", why);
        remove_pending(self, self->pending);
    }
}

void confirmations_close(confirmations *self)
{
    while (self->pending)
        remove_pending(self, self->pending);
}
