#include "gateway/commands.h"

#include <stdlib.h>
#include <string.h>

#include "app/xalloc.h"
#include "base/parse.h"
#include "game/lang/encode.h"
#include "gateway/events.h"
#include "gateway/kick_text.h"
#include "wire/usage.h"

typedef struct command_binding {
    gateway_commands *owner;
    const game_command *command;
} command_binding;

struct gateway_commands {
    tracker *tracker;
    scope *names;
    command_binding *bindings;
    const game_command *kick;
    confirmations *pending;
};

/* One call of a command. Its steps are run first as a dry run, which builds every packet and sends
 * none. */
typedef struct command_run {
    gateway_commands *owner;
    const game_command *command;
    pt_call call;
    tracked_peer *target;
    const char *peer; /* the text for {peer} */
    bool dry_run;
    bool skips_unsendable; /* a kick goes ahead even if its packet to a player cannot be built */
    size_t sent;
    const step *confirm;
    bool disconnects;
    uint32_t code;
    pt_error error;
} command_run;

static bool send_packet(command_run *self, const layout *message, tracked_peer *to)
{
    static const enet_uint32 flags[] = {[SEND_RELIABLE] = ENET_PACKET_FLAG_RELIABLE,
                                        [SEND_UNRELIABLE] = ENET_PACKET_FLAG_UNRELIABLE_FRAGMENT,
                                        [SEND_UNSEQUENCED] = ENET_PACKET_FLAG_UNSEQUENCED};
    scope *names = self->owner->names;
    const datum *memory = names->memory;
    bool to_player = to->id != 0;
    buffer bytes = {0};
    if (!tunnel_reaches(to->tunnel, to_player, message->send_channel))
        return fail(&self->error, "the connection has no channel %u", message->send_channel);
    if (to_player || !self->target)
        names->memory = to->memory;
    bool ok = encode(message, names, &bytes, &self->error);
    names->memory = memory;
    if (ok && !self->dry_run)
        tunnel_send(to->tunnel, to_player, message->send_channel,
                    xcheck(enet_packet_create(bytes.data, bytes.size, flags[message->mode])));
    buffer_free(&bytes);
    self->sent += ok;
    return ok;
}

static bool send_step(command_run *self, const step *one)
{
    const tracker *tracker = self->owner->tracker;
    if (one->index == TO_SERVER && !(tracker->own && tracker->own->established))
        return fail(&self->error, "the gateway's own link to the server is down");
    if (one->index == TO_SERVER)
        return send_packet(self, one->layout, tracker->own);
    if (one->index == TO_PEER && self->target)
        return send_packet(self, one->layout, self->target) || self->skips_unsendable;
    for (tracked_peer *player = tracker->peers; player; player = player->next)
        if (tunnel_reaches(player->tunnel, true, one->layout->send_channel) &&
            !send_packet(self, one->layout, player) && !self->skips_unsendable)
            return false;
    return true;
}

static bool run_step(command_run *self, const step *one)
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
        return fail(&self->error, "the disconnect code must be 0 to 4294967295");
    self->disconnects = true;
    self->code = (uint32_t)code;
    return true;
}

static bool run_steps(command_run *self)
{
    const game_command *command = self->command;
    const tracker *tracker = self->owner->tracker;
    const tracked_peer *subject = self->target ? self->target : tracker->own;
    scope *names = self->owner->names;
    scope_reset(names, subject ? subject->memory : NULL, self->peer);
    scope_bind(names, SYMBOL_ADMIN, (datum){.value = pt_text(self->call.admin)});
    for (size_t i = 0; i < command->argument_count; i++)
        scope_bind(names, command->arguments[i], (datum){.value = pt_text(self->call.args[i])});
    pt_value value = self->call.value;
    if (command->labels)
        value = pt_int(command->labels->numbers[value.as.integer]);
    if (command->is_setting)
        scope_bind(names, SYMBOL_VALUE, (datum){.value = value, .labels = command->labels});
    self->sent = 0;
    for (size_t i = 0; i < command->count; i++)
        if (!run_step(self, &command->steps[i]))
            return false;
    if (self->sent || self->disconnects)
        return true;
    return fail(&self->error, "%s",
                tracker->peers ? "none of the profile's steps applies to this"
                               : "there is nobody to send it to");
}

/* The position of the argument that is free text, or PT_MAX_ARGUMENTS. */
static size_t find_reason(const command_run *self)
{
    const game_command *command = self->command;
    for (size_t i = 0; i < command->argument_count; i++)
        if (name_equal(self->owner->tracker->profile->symbols[command->arguments[i]].name,
                       "reason"))
            return i;
    if (command->argument_count && usage_of(command->usage).last_takes_rest)
        return command->argument_count - 1;
    return PT_MAX_ARGUMENTS;
}

static bool run_with_text(void *user, const kick_text *text)
{
    command_run *self = user;
    size_t reason_at = find_reason(self);
    self->peer = buffer_text(&text->peer);
    self->call.admin = buffer_text(&text->admin);
    if (reason_at < PT_MAX_ARGUMENTS)
        self->call.args[reason_at] = buffer_text(&text->reason);
    return run_steps(self);
}

/* The dry runs of a command that removes a player. They leave the run with `text`, which the game's
 * packets can carry; `note` says how that differs from what was asked for. */
static bool fit_kick(command_run *self, kick_text *text, buffer *note)
{
    size_t reason_at = find_reason(self);
    const char *reason = reason_at < PT_MAX_ARGUMENTS ? self->call.args[reason_at] : "";
    buffer_puts(&text->reason, reason);
    buffer_puts(&text->admin, self->call.admin);
    buffer_puts(&text->peer, self->peer);
    if (!kick_text_fit(text, run_with_text, self)) {
        buffer_printf(note, "; its message was left out: %s", self->error.text);
        self->skips_unsendable = self->command->disconnects;
        return run_steps(self);
    }
    if (*reason && self->sent == 0)
        buffer_puts(note, "; this game has no way to show the reason");
    else if (*reason && text->reason.size == 0)
        buffer_puts(note, "; this game cannot carry the reason");
    else if (strcmp(reason, buffer_text(&text->reason)) != 0)
        buffer_printf(note, "; this game can carry the reason only as \"%s\"",
                      buffer_text(&text->reason));
    return true;
}

/* The scope may point into `text` afterwards, so free that only once the scope is done with. */
static bool run_command(command_run *self, kick_text *text, buffer *note)
{
    bool is_kick = self->command == self->owner->kick || self->command->disconnects;
    self->dry_run = true;
    bool ok = is_kick ? fit_kick(self, text, note) : run_steps(self);
    if (!ok)
        return false;
    self->dry_run = false;
    return run_steps(self);
}

static void await_confirmation(const command_run *done, const pt_call *call, const char *peer,
                               const char *note)
{
    const game_command *command = done->command;
    char *success = command->is_setting
                        ? xformat("%s is now %s", command->name, call->args[0])
                        : xformat("the game confirmed %s%s%s%s", command->name,
                                  done->target ? " for " : "", done->target ? peer : "", note);
    confirmations_await(done->owner->pending,
                        &(sent_command){.call = call->id,
                                        .confirm = done->confirm,
                                        .target = done->target,
                                        .names = done->owner->names,
                                        .wait_ms = (uint64_t)(command->wait_seconds * 1000),
                                        .success = success});
}

static void on_call(const pt_call *call, void *user)
{
    const command_binding *bound = user;
    tracker *tracker = bound->owner->tracker;
    command_run self = {.owner = bound->owner, .command = bound->command, .call = *call};
    buffer name = {0};
    buffer note = {0};
    kick_text text = {0};
    if ((self.target = tracker_find_peer(tracker, call->peer)))
        tracked_peer_append_name(&name, self.target);
    const char *peer = self.peer = self.target ? buffer_text(&name) : "everyone";
    if (!run_command(&self, &text, &note)) {
        pt_agent_answer(call->agent, call->id, self.dry_run ? PT_REFUSED : PT_FAILED, "%s",
                        self.error.text);
    } else if (self.disconnects && self.target) {
        gateway_event_kicked(tracker, self.target, call->admin);
        tunnel_close(self.target->tunnel, self.code);
        tracker_remove_peer(tracker, self.target);
        pt_agent_answer(call->agent, call->id, PT_DONE, "%s was disconnected with code %u%s", peer,
                        (unsigned)self.code, buffer_text(&note));
    } else if (self.confirm) {
        await_confirmation(&self, call, peer, buffer_text(&note));
    } else {
        pt_agent_answer(call->agent, call->id, PT_SENT, "%s went out in %zu packet%s%s", call->name,
                        self.sent, self.sent == 1 ? "" : "s", buffer_text(&note));
    }
    kick_text_free(&text);
    buffer_free(&note);
    buffer_free(&name);
}

void gateway_commands_refuse_banned(gateway_commands *self, tracked_peer *banned,
                                    const char *reason)
{
    command_run run = {
        .owner = self, .command = self->kick, .target = banned, .peer = "the player"};
    buffer note = {0};
    kick_text text = {0};
    run.call.admin = "a ban";
    for (size_t i = 0; i < PT_MAX_ARGUMENTS; i++)
        run.call.args[i] = i == 0 ? reason : "";
    run_command(&run, &text, &note);
    kick_text_free(&text);
    buffer_free(&note);
    gateway_event_banned(self->tracker, banned, reason);
    tunnel_close(banned->tunnel, run.code);
    tracker_remove_peer(self->tracker, banned);
}

bool gateway_commands_send_hello(gateway_commands *self, pt_error *error)
{
    const layout *hello = self->tracker->profile->own_hello;
    command_run hello_run = {.owner = self};
    scope_reset(self->names, NULL, "the gateway");
    if (hello && !send_packet(&hello_run, hello, self->tracker->own))
        return fail(error, "%s", hello_run.error.text);
    return true;
}

static bool declare(command_binding *bound, pt_error *error)
{
    const game_command *command = bound->command;
    pt_agent *agent = bound->owner->tracker->agent;
    pt_handler handler = command->unavailable || command->read_only ? NULL : on_call;
    pt_role role = (pt_role)(command->role + 1);
    if (command->is_setting) {
        pt_setting setting = {.field = command->field,
                              .help = command->help,
                              .change = handler,
                              .user = bound,
                              .role = role,
                              .read_only = command->read_only};
        return pt_agent_add_setting(agent, &setting, error);
    }
    pt_command declared = {.name = command->name,
                           .usage = command->usage,
                           .help = command->help,
                           .run = handler,
                           .user = bound,
                           .role = role,
                           .destructive = command->destructive || command->disconnects,
                           .unavailable = command->unavailable};
    return pt_agent_add_command(agent, &declared, error);
}

static bool has_command(const game_profile *profile, const char *name)
{
    for (size_t i = 0; i < profile->command_count; i++)
        if (name_equal(profile->commands[i].name, name))
            return true;
    return false;
}

gateway_commands *gateway_commands_open(tracker *tracker, confirmations *pending,
                                        const game_profile *fallback, pt_error *error)
{
    const game_profile *profile = tracker->profile;
    size_t most = profile->command_count + fallback->command_count;
    gateway_commands *self = xcalloc(1, sizeof *self);
    *self = (gateway_commands){.tracker = tracker,
                               .pending = pending,
                               .names = scope_create(profile),
                               .bindings = xcalloc(most + 1, sizeof(command_binding))};
    for (size_t i = 0; i < most; i++) {
        bool own = i < profile->command_count;
        const game_command *command =
            own ? &profile->commands[i] : &fallback->commands[i - profile->command_count];
        self->bindings[i] = (command_binding){.owner = self, .command = command};
        if (!self->kick && name_equal(command->name, "kick"))
            self->kick = command;
        if ((own || !has_command(profile, command->name)) && !declare(&self->bindings[i], error)) {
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
    free(self->bindings);
    free(self->names);
    free(self);
}
