/* Follows a profile's steps in every order that the gateway can, taking each `if` to hold. */
#include <stdlib.h>
#include <string.h>

#include "app/xalloc.h"
#include "game/review/reviewer.h"

enum { LABEL_BITS = 64 };

typedef struct walk {
    reviewer *state;
    shape **contents; /* for each packet with a `packets` field, the names in scope there */
    bool learned;     /* something that an earlier walk did not know */
    int depth;
} walk;

static const shape anything = {.number = true, .text = true};

static bool merge(shape *into, shape more)
{
    bool grows =
        more.number > into->number || more.text > into->text || more.labels & ~into->labels;
    *into = (shape){.number = into->number || more.number,
                    .text = into->text || more.text,
                    .labels = into->labels | more.labels};
    return grows;
}

static bool spend(reviewer *self, size_t steps)
{
    self->budget -= MIN(self->budget, steps);
    return self->budget > 0;
}

static shape shape_since(const reviewer *self, symbol name, size_t floor)
{
    shape is = {0};
    for (size_t i = floor; i < self->name_count; i++)
        if (self->names[i].name == name)
            merge(&is, self->names[i].is);
    return is;
}

shape shape_of_name(const reviewer *self, symbol name)
{
    shape is = shape_since(self, name, 0);
    merge(&is, self->remembered[name]);
    merge(&is, self->outer[name]);
    return is;
}

shape shape_with_labels(const reviewer *self, shape is, const label_set *labels)
{
    if (!labels)
        return is;
    ptrdiff_t position = labels - self->profile->label_sets;
    is.text |= position >= LABEL_BITS;
    is.labels = position < LABEL_BITS ? 1ULL << position : 0;
    return is;
}

/* An unknown name is reported where it is used, and not again for all that is made from it. */
static shape shape_of(const reviewer *self, const expression *expr)
{
    const term *first = expr->terms;
    if (expr->joins_text || (first->kind == TERM_LITERAL && first->literal.kind == PT_TEXT))
        return (shape){.text = true};
    bool is_name = expr->count == 1 && first->kind == TERM_NAME && !first->subtract;
    shape is = is_name ? shape_of_name(self, first->name) : (shape){0};
    is.number |= !shape_known(is);
    return is;
}

static void give_name(reviewer *self, symbol name, shape is, const step *from)
{
    if (name != SYMBOL_IGNORED && spend(self, self->name_count / 64))
        *PUSH(self->names, self->name_count) = (named_shape){.name = name, .is = is, .from = from};
}

static void walk_steps(walk *self, const step *steps, size_t count);

static shape walk_group(walk *self, const step *field)
{
    reviewer *state = self->state;
    size_t before = state->name_count;
    bool repeats = field->times.count || field->until.count || field->repeated;
    if (state->building && field->layout->has_value)
        give_name(state, SYMBOL_VALUE, anything, NULL);
    walk_steps(self, field->layout->steps, field->layout->count);
    shape value = shape_since(state, SYMBOL_VALUE, before);
    if (repeats || field->layout->has_value)
        state->name_count = before;
    return repeats || !field->layout->has_value ? (shape){0} : value;
}

static void walk_field(walk *self, const step *field)
{
    bool is_text = field->kind == STEP_FIELD && field_type_kind(field->type) == PT_TEXT;
    shape is = field->kind == STEP_GROUP ? walk_group(self, field)
                                         : (shape){.number = !is_text, .text = is_text};
    if (!shape_known(is))
        return;
    is = shape_with_labels(self->state, is, field->labels);
    review_field_value(self->state, field, is);
    give_name(self->state, field->name, is, field);
}

static void note_contents(walk *self)
{
    reviewer *state = self->state;
    shape **contents = &self->contents[state->packet - state->profile->packets];
    if (state->building || !spend(state, MAX_SYMBOLS / 16))
        return;
    if (!*contents)
        *contents = xcheck(calloc(MAX_SYMBOLS, sizeof **contents));
    for (size_t i = 0; i < state->profile->symbol_count; i++)
        self->learned |= merge(&(*contents)[i], state->outer[i]);
    for (size_t i = 0; i < state->name_count; i++)
        self->learned |= merge(&(*contents)[state->names[i].name], state->names[i].is);
}

static void walk_steps(walk *self, const step *steps, size_t count)
{
    reviewer *state = self->state;
    self->depth++;
    for (const step *one = steps; one < steps + count && self->depth <= MAX_NESTING; one++) {
        if (!spend(state, 1))
            break;
        if (state->building && (one->kind > STEP_LET || one->kind == STEP_WHEN))
            continue;
        review_step(state, one);
        if (one->kind == STEP_FIELD || one->kind == STEP_GROUP)
            walk_field(self, one);
        else if (one->kind == STEP_PACKETS)
            note_contents(self);
        else if (one->kind == STEP_INCLUDE)
            walk_steps(self, one->layout->steps, one->layout->count);
        else if (one->kind == STEP_LET)
            give_name(state, one->name, shape_of(state, &one->value), one);
        else if (one->kind == STEP_REMEMBER)
            self->learned |= merge(&state->remembered[one->name], shape_of(state, &one->value));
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
static void walk_reading(walk *self, const layout *packet)
{
    reviewer *state = self->state;
    const game_profile *profile = state->profile;
    memset(state->outer, 0, profile->symbol_count * sizeof *state->outer);
    spend(state, profile->packet_count / 64);
    for (size_t i = 0; i < profile->packet_count; i++) {
        if (!self->contents[i] || !can_hold(&profile->packets[i], packet) ||
            !spend(state, MAX_SYMBOLS / 16))
            continue;
        for (size_t name = 0; name < profile->symbol_count; name++)
            merge(&state->outer[name], self->contents[i][name]);
    }
    state->name_count = 0;
    state->packet = packet;
    walk_steps(self, packet->steps, packet->count);
}

static void walk_building(walk *self, const game_command *sender, const layout *packet)
{
    reviewer *state = self->state;
    size_t before = state->name_count;
    state->building = true;
    state->sender = sender;
    state->packet = packet;
    walk_steps(self, packet->steps, packet->count);
    state->building = false;
    state->sender = NULL;
    state->name_count = before;
}

static void begin_call(reviewer *self)
{
    memset(self->outer, 0, self->profile->symbol_count * sizeof *self->outer);
    self->name_count = 0;
    give_name(self, SYMBOL_ADMIN, (shape){.text = true}, NULL);
}

/* Its condition sees the confirming packet's fields, and the command's values as asked.NAME. */
static void walk_confirmation(walk *self, const step *confirm, const shape *asked)
{
    reviewer *state = self->state;
    walk_reading(self, confirm->layout);
    for (size_t i = 0; i < state->profile->symbol_count; i++)
        if (shape_known(asked[i]))
            give_name(state, (symbol)i, asked[i], NULL);
    review_step(state, confirm);
}

static void walk_order(walk *self, const game_command *wanted)
{
    reviewer *state = self->state;
    const game_profile *profile = state->profile;
    shape asked[MAX_SYMBOLS] = {{0}};
    bool is_text = wanted->field.kind == PT_TEXT;
    begin_call(state);
    for (size_t i = 0; i < wanted->argument_count; i++)
        give_name(state, wanted->arguments[i], anything, NULL);
    if (wanted->is_setting)
        give_name(
            state, SYMBOL_VALUE,
            shape_with_labels(state, (shape){.number = !is_text, .text = is_text}, wanted->labels),
            NULL);
    for (const step *one = wanted->steps; one < wanted->steps + wanted->count; one++) {
        if (one->kind != STEP_CONFIRM)
            walk_steps(self, one, 1);
        if (one->kind == STEP_SEND)
            walk_building(self, wanted, one->layout);
    }
    for (size_t i = 0; i < profile->symbol_count; i++)
        if (profile->symbols[i].asked)
            asked[i] = shape_of_name(state, profile->symbols[i].asked);
    for (const step *one = wanted->steps; one < wanted->steps + wanted->count && state->budget;
         one++)
        if (one->kind == STEP_CONFIRM)
            walk_confirmation(self, one, asked);
}

void review_walk(reviewer *state)
{
    const game_profile *profile = state->profile;
    walk self = {.state = state,
                 .contents = xcheck(calloc(profile->packet_count + 1, sizeof(shape *)))};
    state->remembered[SYMBOL_PEER].text = true;
    state->remembered[SYMBOL_CONNECT_DATA].number = true;
    state->remembered[SYMBOL_OWN_CONNECT_DATA].number = true;
    /* A packet may use what a later one remembers. */
    do {
        self.learned = false;
        for (size_t i = 0; i < profile->packet_count && spend(state, 1); i++)
            walk_reading(&self, &profile->packets[i]);
    } while (self.learned && state->budget);
    for (size_t i = 0; i < profile->command_count && spend(state, 16); i++)
        walk_order(&self, &profile->commands[i]);
    begin_call(state);
    if (profile->own_hello)
        walk_building(&self, NULL, profile->own_hello);
    for (size_t i = 0; i < profile->packet_count; i++)
        free(self.contents[i]);
    free(self.contents);
}
