#include "game/review/walk.h"

#include <stdlib.h>
#include <string.h>

#include "app/xalloc.h"
#include "game/review/checks.h"

typedef struct walk {
    reviewer *state;
    value_type *
        *nested_scopes; /* for each packet with a `packets` field, the names in scope there */
    bool learned;       /* this pass found a type that the earlier passes had not */
    int depth;
} walk;

static const value_type any_type = {.number = true, .text = true};

/* An unknown name counts as a number here, so that it is reported only where it is first used. */
static value_type expression_type(const reviewer *self, const expression *expr)
{
    const term *first = expr->terms;
    if (expr->joins_text || (first->kind == TERM_LITERAL && first->literal.kind == PT_TEXT))
        return (value_type){.text = true};
    bool is_name = expr->count == 1 && first->kind == TERM_NAME && !first->subtract;
    value_type type = is_name ? reviewer_type_of(self, first->name) : (value_type){0};
    type.number |= !type_known(type);
    return type;
}

static void bind_name(reviewer *self, symbol name, value_type type, const step *from)
{
    if (name != SYMBOL_IGNORED && reviewer_spend(self, self->name_count / 64))
        *PUSH(self->names, self->name_count) =
            (typed_name){.name = name, .type = type, .from = from};
}

static void walk_steps(walk *self, const step *steps, size_t count);

static value_type walk_group(walk *self, const step *field)
{
    reviewer *state = self->state;
    size_t before = state->name_count;
    bool repeats = field->times.count || field->until.count || field->repeated;
    if (state->encoding && field->layout->has_value)
        bind_name(state, SYMBOL_VALUE, any_type, NULL);
    walk_steps(self, field->layout->steps, field->layout->count);
    value_type value = reviewer_type_since(state, SYMBOL_VALUE, before);
    if (repeats || field->layout->has_value)
        state->name_count = before;
    return repeats || !field->layout->has_value ? (value_type){0} : value;
}

static void walk_field(walk *self, const step *field)
{
    bool is_text = field->kind == STEP_FIELD && field_type_kind(field->type) == PT_TEXT;
    value_type type = field->kind == STEP_GROUP ? walk_group(self, field)
                                                : (value_type){.number = !is_text, .text = is_text};
    if (!type_known(type))
        return;
    type = reviewer_with_labels(self->state, type, field->labels);
    checks_field_value(self->state, field, type);
    bind_name(self->state, field->name, type, field);
}

static void record_nested_scope(walk *self)
{
    reviewer *state = self->state;
    value_type **nested_scopes = &self->nested_scopes[state->packet - state->profile->packets];
    if (state->encoding || !reviewer_spend(state, MAX_SYMBOLS / 16))
        return;
    if (!*nested_scopes)
        *nested_scopes = xcheck(calloc(MAX_SYMBOLS, sizeof **nested_scopes));
    for (size_t i = 0; i < state->profile->symbol_count; i++)
        self->learned |= type_merge(&(*nested_scopes)[i], state->outer[i]);
    for (size_t i = 0; i < state->name_count; i++)
        self->learned |= type_merge(&(*nested_scopes)[state->names[i].name], state->names[i].type);
}

static void walk_steps(walk *self, const step *steps, size_t count)
{
    reviewer *state = self->state;
    self->depth++;
    for (const step *one = steps; one < steps + count && self->depth <= MAX_NESTING; one++) {
        if (!reviewer_spend(state, 1))
            break;
        if (state->encoding && (one->kind > STEP_LET || one->kind == STEP_WHEN))
            continue;
        checks_step(state, one);
        if (one->kind == STEP_FIELD || one->kind == STEP_GROUP)
            walk_field(self, one);
        else if (one->kind == STEP_PACKETS)
            record_nested_scope(self);
        else if (one->kind == STEP_INCLUDE)
            walk_steps(self, one->layout->steps, one->layout->count);
        else if (one->kind == STEP_LET)
            bind_name(state, one->name, expression_type(state, &one->value), one);
        else if (one->kind == STEP_REMEMBER)
            self->learned |=
                type_merge(&state->remembered[one->name], expression_type(state, &one->value));
    }
    self->depth--;
}

static bool can_hold(const layout *outer, const layout *inner)
{
    bool shares_channel = false;
    for (size_t i = 0; i < sizeof outer->channels.bits; i++)
        shares_channel |= (outer->channels.bits[i] & inner->channels.bits[i]) != 0;
    if (inner->inside)
        return inner->inside == outer;
    return outer != inner &&
           (inner->from == FROM_GATEWAY || (outer->from & inner->from && shares_channel));
}

/* Leaves the packet's names in scope. */
static void walk_decoding(walk *self, const layout *packet)
{
    reviewer *state = self->state;
    const game_profile *profile = state->profile;
    memset(state->outer, 0, profile->symbol_count * sizeof *state->outer);
    reviewer_spend(state, profile->packet_count / 64);
    for (size_t i = 0; i < profile->packet_count; i++) {
        if (!self->nested_scopes[i] || !can_hold(&profile->packets[i], packet) ||
            !reviewer_spend(state, MAX_SYMBOLS / 16))
            continue;
        for (size_t name = 0; name < profile->symbol_count; name++)
            type_merge(&state->outer[name], self->nested_scopes[i][name]);
    }
    state->name_count = 0;
    state->packet = packet;
    walk_steps(self, packet->steps, packet->count);
}

static void walk_encoding(walk *self, const game_command *sender, const layout *packet)
{
    reviewer *state = self->state;
    size_t before = state->name_count;
    state->encoding = true;
    state->sender = sender;
    state->packet = packet;
    walk_steps(self, packet->steps, packet->count);
    state->encoding = false;
    state->sender = NULL;
    state->name_count = before;
}

static void begin_call(reviewer *self)
{
    memset(self->outer, 0, self->profile->symbol_count * sizeof *self->outer);
    self->name_count = 0;
    bind_name(self, SYMBOL_ADMIN, (value_type){.text = true}, NULL);
}

/* The condition of a `confirm` sees the packet's fields, and the command's values as asked.NAME. */
static void walk_confirmation(walk *self, const step *confirm, const value_type *asked)
{
    reviewer *state = self->state;
    walk_decoding(self, confirm->layout);
    for (size_t i = 0; i < state->profile->symbol_count; i++)
        if (type_known(asked[i]))
            bind_name(state, (symbol)i, asked[i], NULL);
    checks_step(state, confirm);
}

static void walk_command(walk *self, const game_command *command)
{
    reviewer *state = self->state;
    const game_profile *profile = state->profile;
    value_type asked[MAX_SYMBOLS] = {{0}};
    bool is_text = command->field.kind == PT_TEXT;
    begin_call(state);
    for (size_t i = 0; i < command->argument_count; i++)
        bind_name(state, command->arguments[i], any_type, NULL);
    if (command->is_setting)
        bind_name(state, SYMBOL_VALUE,
                  reviewer_with_labels(state, (value_type){.number = !is_text, .text = is_text},
                                       command->labels),
                  NULL);
    for (const step *one = command->steps; one < command->steps + command->count; one++) {
        if (one->kind != STEP_CONFIRM)
            walk_steps(self, one, 1);
        if (one->kind == STEP_SEND)
            walk_encoding(self, command, one->layout);
    }
    for (size_t i = 0; i < profile->symbol_count; i++)
        if (profile->symbols[i].asked)
            asked[i] = reviewer_type_of(state, profile->symbols[i].asked);
    for (const step *one = command->steps; one < command->steps + command->count && state->budget;
         one++)
        if (one->kind == STEP_CONFIRM)
            walk_confirmation(self, one, asked);
}

void walk_profile(reviewer *state)
{
    const game_profile *profile = state->profile;
    walk self = {.state = state,
                 .nested_scopes = xcheck(calloc(profile->packet_count + 1, sizeof(value_type *)))};
    state->remembered[SYMBOL_PEER].text = true;
    state->remembered[SYMBOL_CONNECT_DATA].number = true;
    state->remembered[SYMBOL_OWN_CONNECT_DATA].number = true;
    /* A packet may use what a later one remembers. */
    do {
        self.learned = false;
        for (size_t i = 0; i < profile->packet_count && reviewer_spend(state, 1); i++)
            walk_decoding(&self, &profile->packets[i]);
    } while (self.learned && state->budget);
    for (size_t i = 0; i < profile->command_count && reviewer_spend(state, 16); i++)
        walk_command(&self, &profile->commands[i]);
    begin_call(state);
    if (profile->own_hello)
        walk_encoding(&self, NULL, profile->own_hello);
    for (size_t i = 0; i < profile->packet_count; i++)
        free(self.nested_scopes[i]);
    free(self.nested_scopes);
}
