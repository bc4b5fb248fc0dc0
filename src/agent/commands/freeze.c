#include "agent/commands/freeze.h"

#include "agent/commands/calls.h"
#include "agent/commands/commands.h"
#include "agent/core/refused_calls.h"
#include "agent/tables/frozen.h"
#include "base/parse.h"
#include "base/text.h"

enum { DEFAULT_LIMIT_S = 300, LONGEST_LIMIT_S = 86400, MOST_STEPS = 1000 };
enum { STOP_WITHIN_MS = 5000, STEP_WITHIN_MS = 50000 }; /* a call may stay open for a minute */

static void finish_call(pt_agent *agent, pt_outcome result, const char *text)
{
    freeze_control *self = &agent->freeze;
    pt_id open = self->call;
    self->call = self->steps = self->begun = 0;
    if (call_find_open(agent, open))
        pt_agent_answer(agent, open, result, "%s", text);
}

static void fail_open_call(pt_agent *agent, const char *why)
{
    const freeze_control *self = &agent->freeze;
    pt_error text;
    if (self->steps)
        error_set(&text, "%u of %u ticks began: %s", self->begun, self->steps, why);
    else
        error_set(&text, "the game is not frozen: %s", why);
    finish_call(agent, PT_FAILED, text.text);
}

void pt_agent_unfreeze(pt_agent *agent, const char *why)
{
    if (!agent)
        return;
    freeze_control *self = &agent->freeze;
    bool was_stopped = self->stopped;
    why = why ? why : "the game asked for that";
    self->asked.active = self->stopped = false;
    fail_open_call(agent, why);
    frozen_end(agent, why);
    if (was_stopped && self->handlers.changed)
        self->handlers.changed(self->handlers.user, NULL);
}

static pt_freeze asked_freeze(const pt_agent *agent)
{
    const freeze_terms *asked = &agent->freeze.asked;
    return (pt_freeze){.admin = asked->admin,
                       .reason = asked->reason,
                       .left_ms = (uint32_t)(asked->ends_ms - MIN(agent->now_ms, asked->ends_ms))};
}

bool pt_agent_may_tick(pt_agent *agent)
{
    if (!agent)
        return true;
    freeze_control *self = &agent->freeze;
    if (self->asked.active && !self->announced) {
        pt_freeze begun = asked_freeze(agent);
        self->announced = self->stopped = true;
        if (self->handlers.changed)
            self->handlers.changed(self->handlers.user, &begun);
    }
    bool steps = self->begun < self->steps;
    self->begun += steps;
    self->ticking = steps || !self->asked.active;
    return self->ticking;
}

/* Refuses the call if an earlier one is still open. */
static bool open_call(const pt_call *made, uint64_t within_ms)
{
    freeze_control *self = &made->agent->freeze;
    if (self->call) {
        pt_agent_answer(made->agent, made->id, PT_REFUSED, "an earlier %s is still under way",
                        self->steps ? "step" : "freeze");
        return false;
    }
    self->call = made->id;
    self->deadline_ms = made->agent->now_ms + within_ms;
    return true;
}

static uint32_t limit_s(const freeze_control *self)
{
    return self->limit_s ? self->limit_s : DEFAULT_LIMIT_S;
}

static void run_freeze(const pt_call *made, void *user)
{
    freeze_control *self = user;
    if (!open_call(made, STOP_WITHIN_MS))
        return;
    if (*made->args[0] || !self->asked.active) /* a renewal with no reason keeps the old one */
        text_copy(self->asked.reason, sizeof self->asked.reason, made->args[0]);
    text_copy(self->asked.admin, sizeof self->asked.admin, made->admin);
    self->asked.ends_ms = made->agent->now_ms + (uint64_t)limit_s(self) * 1000;
    self->asked.active = true;
    self->announced = false;
}

static bool require_frozen(const pt_call *made)
{
    if (!made->agent->freeze.asked.active)
        pt_agent_answer(made->agent, made->id, PT_REFUSED, "the game is not frozen");
    return made->agent->freeze.asked.active;
}

static void run_step(const pt_call *made, void *user)
{
    freeze_control *self = user;
    uint64_t count = 1;
    if (*made->args[0] && (!parse_uint(made->args[0], &count) || count < 1 || count > MOST_STEPS)) {
        pt_error why;
        error_set(&why, "a step is 1 to %d ticks, not \"%s\"", MOST_STEPS, made->args[0]);
        call_refuse_usage(made, why.text);
    } else if (require_frozen(made) && open_call(made, STEP_WITHIN_MS)) {
        self->steps = (uint32_t)count;
    }
}

static void run_unfreeze(const pt_call *made, void *user)
{
    pt_error why;
    (void)user;
    if (!require_frozen(made))
        return;
    error_set(&why, "%s unfroze the game", made->admin);
    pt_agent_unfreeze(made->agent, why.text);
    pt_agent_answer(made->agent, made->id, PT_DONE, "the game runs again");
}

static void confirm(pt_agent *agent, const char *note)
{
    const freeze_control *self = &agent->freeze;
    buffer text = {0};
    if (self->steps) {
        buffer_printf(&text, "%u tick%s ran, and the game is frozen again", self->steps,
                      self->steps == 1 ? "" : "s");
    } else {
        frozen_show(agent, &self->asked, true);
        buffer_printf(&text, "the game is frozen, for %u s at most%s%s", limit_s(self),
                      *note ? "; " : "", note);
    }
    finish_call(agent, PT_DONE, buffer_text(&text));
    buffer_free(&text);
}

/* A tick has run to its end only when the loop asks for the next one. */
static bool loop_has_stopped(const freeze_control *self)
{
    return self->announced && !self->ticking && self->begun == self->steps;
}

void freeze_update(pt_agent *agent)
{
    const freeze_control *self = &agent->freeze;
    const pt_freeze_handlers *game = &self->handlers;
    pt_error note = {0};
    if (self->asked.active && agent->now_ms >= self->asked.ends_ms)
        pt_agent_unfreeze(agent, "the time was up");
    if (!self->call)
        return;
    bool settled = loop_has_stopped(self) && (!game->settled || game->settled(game->user, &note));
    if (!self->call) /* the handler ended the freeze */
        return;
    if (settled)
        confirm(agent, note.text);
    else if (agent->now_ms >= self->deadline_ms && self->steps)
        fail_open_call(agent, "the game's loop is too slow for more");
    else if (agent->now_ms >= self->deadline_ms)
        pt_agent_unfreeze(agent, "its loop did not stop within 5 s");
}

bool pt_agent_offer_freeze(pt_agent *agent, const pt_freeze_handlers *handlers, pt_error *error)
{
    static const pt_command commands[] = {
        {.name = "freeze",
         .usage = "[REASON...]",
         .help = "Stop the game for everyone, for a limited time; again renews it",
         .run = run_freeze,
         .destructive = true},
        {.name = "unfreeze", .help = "Let a frozen game run again", .run = run_unfreeze},
        {.name = "step", .usage = "[N]", .help = "Run a frozen game for N ticks", .run = run_step}};
    if (!check_not_null(agent, error))
        return false;
    if (agent->freeze.offered)
        return fail(error, "freeze is already offered");
    if (!commands_add_yielding(agent, commands, COUNT(commands), &agent->freeze, error))
        return false;
    agent->freeze.offered = true;
    agent->freeze.handlers = handlers ? *handlers : (pt_freeze_handlers){0};
    return true;
}

bool pt_agent_set_freeze_limit(pt_agent *agent, uint32_t seconds)
{
    if (!agent || seconds < 1 || seconds > LONGEST_LIMIT_S)
        return refuse(agent, "a freeze lasts 1 to %d seconds", LONGEST_LIMIT_S);
    agent->freeze.limit_s = seconds;
    return true;
}
