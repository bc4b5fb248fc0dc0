#include "gateway/commands.h"

#include <stdlib.h>
#include <string.h>

#include "app/xalloc.h"
#include "base/parse.h"
#include "game/lang/encode.h"
#include "gateway/events.h"
#include "gateway/kick_text.h"

typedef struct duty {
    gateway_commands *owner;
    const game_command *steps;
} duty;

struct gateway_commands {
    tracker *tracker;
    scope *names;
    duty *duties;
    const game_command *kick;
    confirmations *waiting;
};

/* One run through an order's steps. A rehearsal builds every packet and sends none. */
typedef struct run {
    gateway_commands *owner;
    tracked_peer *target;
    bool rehearsal;
    bool skips_unsendable; /* to players: a kick goes ahead without its message */
    size_t sent;
    const step *confirm;
    bool disconnects;
    uint32_t code;
    pt_error why;
} run;

static bool deliver(run *self, const layout *message, tracked_peer *to)
{
    static const enet_uint32 flags[] = {ENET_PACKET_FLAG_RELIABLE,
                                        ENET_PACKET_FLAG_UNRELIABLE_FRAGMENT,
                                        ENET_PACKET_FLAG_UNSEQUENCED};
    scope *names = self->owner->names;
    const datum *memory = names->memory;
    bool to_player = to->id != 0;
    buffer bytes = {0};
    if (!tunnel_reaches(to->tunnel, to_player, message->send_channel))
        return fail(&self->why, "the connection has no channel %u", message->send_channel);
    if (to_player || !self->target)
        names->memory = to->memory;
    bool ok = encode(message, names, &bytes, &self->why);
    names->memory = memory;
    if (ok && !self->rehearsal)
        tunnel_send(to->tunnel, to_player, message->send_channel,
                    xcheck(enet_packet_create(bytes.data, bytes.size, flags[message->mode])));
    buffer_free(&bytes);
    self->sent += ok;
    return ok;
}

static bool send_step(run *self, const step *one)
{
    const tracker *tracker = self->owner->tracker;
    if (one->index == TO_SERVER)
        return tracker->own && tracker->own->established
                   ? deliver(self, one->layout, tracker->own)
                   : fail(&self->why, "the gateway's own link to the server is down");
    if (one->index == TO_PEER && self->target)
        return deliver(self, one->layout, self->target) || self->skips_unsendable;
    for (tracked_peer *player = tracker->peers; player; player = player->next)
        if (tunnel_reaches(player->tunnel, true, one->layout->send_channel) &&
            !deliver(self, one->layout, player) && !self->skips_unsendable)
            return false;
    return true;
}

static bool take_step(run *self, const step *one)
{
    scope *names = self->owner->names;
    uint64_t code;
    if (one->kind == STEP_CONFIRM)
        self->confirm = one;
    if (one->kind == STEP_CONFIRM || !scope_holds(names, &one->only_if))
        return true;
    if (one->kind == STEP_SEND)
        return send_step(self, one);
    if (one->kind == STEP_LET) {
        scope_bind(names, one->name, scope_evaluate(names, &one->value));
        return true;
    }
    if (!scope_count(names, &one->value, &code) || code > UINT32_MAX)
        return fail(&self->why, "the disconnect code must be 0 to 4294967295");
    self->disconnects = true;
    self->code = (uint32_t)code;
    return true;
}

static void bind_call(run *self, const game_command *steps, const pt_call *call, const char *peer)
{
    scope *names = self->owner->names;
    const tracked_peer *own = self->owner->tracker->own;
    scope_reset(names, self->target ? self->target->memory : own ? own->memory : NULL, peer);
    scope_bind(names, SYMBOL_ADMIN, (datum){.value = pt_text(call->admin)});
    for (size_t i = 0; i < steps->argument_count; i++)
        scope_bind(names, steps->arguments[i], (datum){.value = pt_text(call->args[i])});
    if (steps->is_setting)
        scope_bind(names, SYMBOL_VALUE,
                   (datum){steps->labels ? pt_int(steps->labels->numbers[call->value.as.integer])
                                         : call->value,
                           steps->labels});
}

static bool perform(run *self, const game_command *steps, const pt_call *call, const char *peer)
{
    bind_call(self, steps, call, peer);
    self->sent = 0;
    for (size_t i = 0; i < steps->count; i++)
        if (!take_step(self, &steps->steps[i]))
            return false;
    return self->sent || self->disconnects ||
           fail(&self->why, "%s",
                self->owner->tracker->peers ? "none of the profile's steps applies to this"
                                            : "there is nobody to send it to");
}

static bool has_step(const game_command *steps, step_kind kind)
{
    for (size_t i = 0; i < steps->count; i++)
        if (steps->steps[i].kind == kind)
            return true;
    return false;
}

/* The position of the argument that is free text, or PT_MAX_ARGUMENTS. */
static size_t find_reason(const game_profile *profile, const game_command *steps)
{
    for (size_t i = 0; i < steps->argument_count; i++)
        if (name_equal(profile->symbols[steps->arguments[i]].name, "reason"))
            return i;
    if (steps->argument_count && strstr(steps->usage, "..."))
        return steps->argument_count - 1;
    return PT_MAX_ARGUMENTS;
}

/* A command that removes a player, with its words as the game can carry them. */
typedef struct removal {
    run *attempt;
    const game_command *steps;
    pt_call call;
    size_t reason_at;
} removal;

static bool perform_removal(void *user, const kick_text *text)
{
    removal *self = user;
    self->call.admin = buffer_text(&text->admin);
    if (self->reason_at < PT_MAX_ARGUMENTS)
        self->call.args[self->reason_at] = buffer_text(&text->reason);
    return perform(self->attempt, self->steps, &self->call, buffer_text(&text->peer));
}

/* Rehearses, then sends. `text` gets what was sent, and `note` how that differs from the call. */
static bool remove_player(run *self, const game_command *steps, const pt_call *call,
                          kick_text *text, buffer *note)
{
    removal fitted = {.attempt = self,
                      .steps = steps,
                      .call = *call,
                      .reason_at = find_reason(self->owner->tracker->profile, steps)};
    const char *reason = fitted.reason_at < PT_MAX_ARGUMENTS ? call->args[fitted.reason_at] : "";
    buffer_puts(&text->reason, reason);
    buffer_puts(&text->admin, call->admin);
    if (!kick_text_fit(text, perform_removal, &fitted)) {
        buffer_printf(note, "; its message was left out: %s", self->why.text);
        self->skips_unsendable = has_step(steps, STEP_DISCONNECT);
        if (!perform_removal(&fitted, text))
            return false;
    } else if (*reason && self->sent == 0) {
        buffer_puts(note, "; this game has no way to show the reason");
    } else if (*reason && text->reason.size == 0) {
        buffer_puts(note, "; this game cannot carry the reason");
    } else if (strcmp(reason, buffer_text(&text->reason)) != 0) {
        buffer_printf(note, "; this game can carry the reason only as \"%s\"",
                      buffer_text(&text->reason));
    }
    self->rehearsal = false;
    return perform_removal(&fitted, text);
}

static void await(const run *done, const game_command *steps, const pt_call *call, const char *peer,
                  const char *note)
{
    char *success = steps->is_setting
                        ? text_format("%s is now %s", steps->name, call->args[0])
                        : text_format("the game confirmed %s%s%s%s", steps->name,
                                      done->target ? " for " : "", done->target ? peer : "", note);
    confirmations_await(done->owner->waiting,
                        &(sent_command){.call = call->id,
                                        .confirm = done->confirm,
                                        .target = done->target,
                                        .names = done->owner->names,
                                        .wait_ms = (uint64_t)(steps->wait_seconds * 1000),
                                        .success = xcheck(success)});
}

static void disconnect(tracker *tracker, tracked_peer *target, uint32_t code, const pt_call *call,
                       const char *peer, const char *note)
{
    gateway_event_kicked(tracker, target, call->admin);
    tunnel_close(target->tunnel, code);
    tracker_remove_peer(tracker, target);
    pt_agent_answer(call->agent, call->id, PT_DONE, "%s was disconnected with code %u%s", peer,
                    (unsigned)code, note);
}

static bool rehearse_and_perform(run *self, const game_command *steps, const pt_call *call,
                                 const char *peer)
{
    if (!perform(self, steps, call, peer))
        return false;
    self->rehearsal = false;
    return perform(self, steps, call, peer);
}

static void on_call(const pt_call *call, void *user)
{
    const duty *task = user;
    const game_command *steps = task->steps;
    tracker *tracker = task->owner->tracker;
    run self = {
        .owner = task->owner, .target = tracker_find_peer(tracker, call->peer), .rehearsal = true};
    buffer name = {0};
    buffer note = {0};
    kick_text text = {0};
    if (self.target)
        tracked_peer_append_name(&name, self.target);
    const char *peer = self.target ? buffer_text(&name) : "everyone";
    buffer_puts(&text.peer, peer);
    bool removes = steps == task->owner->kick || has_step(steps, STEP_DISCONNECT);
    if (removes ? !remove_player(&self, steps, call, &text, &note)
                : !rehearse_and_perform(&self, steps, call, peer))
        pt_agent_answer(call->agent, call->id, self.rehearsal ? PT_REFUSED : PT_FAILED, "%s",
                        self.why.text);
    else if (self.disconnects && self.target)
        disconnect(tracker, self.target, self.code, call, peer, buffer_text(&note));
    else if (self.confirm)
        await(&self, steps, call, peer, buffer_text(&note));
    else
        pt_agent_answer(call->agent, call->id, PT_SENT, "%s went out in %zu packet%s%s", call->name,
                        self.sent, self.sent == 1 ? "" : "s", buffer_text(&note));
    kick_text_free(&text);
    buffer_free(&note);
    buffer_free(&name);
}

void gateway_commands_refuse_banned(gateway_commands *self, tracked_peer *banned,
                                    const char *reason)
{
    run attempt = {.owner = self, .target = banned, .rehearsal = true};
    pt_call call = {.admin = "a ban"};
    kick_text text = {0};
    buffer note = {0};
    for (size_t i = 0; i < PT_MAX_ARGUMENTS; i++)
        call.args[i] = i == 0 ? reason : "";
    buffer_puts(&text.peer, "the player");
    remove_player(&attempt, self->kick, &call, &text, &note);
    kick_text_free(&text);
    buffer_free(&note);
    gateway_event_banned(self->tracker, banned, reason);
    tunnel_close(banned->tunnel, attempt.code);
    tracker_remove_peer(self->tracker, banned);
}

bool gateway_commands_send_hello(gateway_commands *self, pt_error *error)
{
    const layout *hello = self->tracker->profile->own_hello;
    run greeting = {.owner = self};
    scope_reset(self->names, NULL, "the gateway");
    return !hello || deliver(&greeting, hello, self->tracker->own) ||
           fail(error, "%s", greeting.why.text);
}

static bool declare(duty *task, pt_error *error)
{
    const game_command *steps = task->steps;
    pt_agent *agent = task->owner->tracker->agent;
    pt_handler handler = steps->unavailable || steps->read_only ? NULL : on_call;
    pt_role role = (pt_role)(steps->role + 1);
    if (steps->is_setting)
        return pt_agent_add_setting(
            agent,
            &(pt_setting){steps->field, steps->help, handler, task, role, steps->read_only, NULL},
            error);
    bool destructive = steps->destructive || has_step(steps, STEP_DISCONNECT);
    return pt_agent_add_command(agent,
                                &(pt_command){steps->name, steps->usage, steps->help, handler, task,
                                              role, destructive, steps->unavailable},
                                error);
}

static bool has_order(const game_profile *profile, const char *name)
{
    for (size_t i = 0; i < profile->command_count; i++)
        if (name_equal(profile->commands[i].name, name))
            return true;
    return false;
}

gateway_commands *gateway_commands_open(tracker *tracker, confirmations *waiting,
                                        const game_profile *fallback, pt_error *error)
{
    const game_profile *profile = tracker->profile;
    size_t most = profile->command_count + fallback->command_count;
    gateway_commands *self = xcheck(calloc(1, sizeof *self));
    *self = (gateway_commands){.tracker = tracker,
                               .waiting = waiting,
                               .names = scope_create(profile),
                               .duties = xcheck(calloc(most + 1, sizeof(duty)))};
    for (size_t i = 0; i < most; i++) {
        bool own = i < profile->command_count;
        self->duties[i] = (duty){self, own ? &profile->commands[i]
                                           : &fallback->commands[i - profile->command_count]};
        if (!self->kick && name_equal(self->duties[i].steps->name, "kick"))
            self->kick = self->duties[i].steps;
        if ((own || !has_order(profile, self->duties[i].steps->name)) &&
            !declare(&self->duties[i], error)) {
            gateway_commands_close(self);
            return NULL;
        }
    }
    return self;
}

void gateway_commands_close(gateway_commands *self)
{
    if (!self)
        return;
    free(self->duties);
    free(self->names);
    free(self);
}
