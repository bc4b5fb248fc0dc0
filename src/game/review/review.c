#include "game/review/review.h"

#include <stdlib.h>
#include <string.h>

#include "app/xalloc.h"
#include "game/review/checks.h"

enum { STEP_BUDGET = 500000 };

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

static void walk_steps(reviewer *self, const step *steps, size_t count);

static value_type walk_group(reviewer *self, const step *field)
{
    size_t before = self->name_count;
    bool repeats = step_repeats(field);
    if (self->encoding && field->layout->has_value)
        bind_name(self, SYMBOL_VALUE, any_type, NULL);
    walk_steps(self, field->layout->steps, field->layout->count);
    value_type value = reviewer_type_since(self, SYMBOL_VALUE, before);
    if (repeats || field->layout->has_value)
        self->name_count = before;
    return repeats || !field->layout->has_value ? (value_type){0} : value;
}

static void walk_field(reviewer *self, const step *field)
{
    bool is_text = field->kind == STEP_FIELD && field->type.kind == PT_TEXT;
    value_type type = field->kind == STEP_GROUP ? walk_group(self, field)
                                                : (value_type){.number = !is_text, .text = is_text};
    if (!type_known(type))
        return;
    type = reviewer_with_labels(self, type, field->labels);
    checks_field_value(self, field, type);
    bind_name(self, field->name, type, field);
}

static void record_nested_scope(reviewer *self)
{
    value_type **nested_scopes = &self->nested_scopes[self->packet - self->profile->packets];
    if (self->encoding || !reviewer_spend(self, MAX_SYMBOLS / 16))
        return;
    if (!*nested_scopes)
        *nested_scopes = xcalloc(MAX_SYMBOLS, sizeof **nested_scopes);
    for (size_t i = 0; i < self->profile->symbol_count; i++)
        self->learned |= type_merge(&(*nested_scopes)[i], self->outer[i]);
    for (size_t i = 0; i < self->name_count; i++)
        self->learned |= type_merge(&(*nested_scopes)[self->names[i].name], self->names[i].type);
}

static void walk_steps(reviewer *self, const step *steps, size_t count)
{
    self->depth++;
    for (const step *one = steps; one < steps + count && self->depth <= MAX_NESTING; one++) {
        if (!reviewer_spend(self, 1))
            break;
        if (self->encoding && (one->kind > STEP_LET || one->kind == STEP_WHEN))
            continue;
        checks_step(self, one);
        if (one->kind == STEP_FIELD || one->kind == STEP_GROUP)
            walk_field(self, one);
        else if (one->kind == STEP_PACKETS)
            record_nested_scope(self);
        else if (one->kind == STEP_INCLUDE)
            walk_steps(self, one->layout->steps, one->layout->count);
        else if (one->kind == STEP_LET)
            bind_name(self, one->name, expression_type(self, &one->value), one);
        else if (one->kind == STEP_REMEMBER)
            self->learned |=
                type_merge(&self->remembered[one->name], expression_type(self, &one->value));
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
static void walk_decoding(reviewer *self, const layout *packet)
{
    const game_profile *profile = self->profile;
    memset(self->outer, 0, profile->symbol_count * sizeof *self->outer);
    reviewer_spend(self, profile->packet_count / 64);
    for (size_t i = 0; i < profile->packet_count; i++) {
        if (!self->nested_scopes[i] || !can_hold(&profile->packets[i], packet) ||
            !reviewer_spend(self, MAX_SYMBOLS / 16))
            continue;
        for (size_t name = 0; name < profile->symbol_count; name++)
            type_merge(&self->outer[name], self->nested_scopes[i][name]);
    }
    self->name_count = 0;
    self->packet = packet;
    walk_steps(self, packet->steps, packet->count);
}

static void walk_encoding(reviewer *self, const game_command *sender, const layout *packet)
{
    size_t before = self->name_count;
    self->encoding = true;
    self->sender = sender;
    self->packet = packet;
    walk_steps(self, packet->steps, packet->count);
    self->encoding = false;
    self->sender = NULL;
    self->name_count = before;
}

static void begin_call(reviewer *self)
{
    memset(self->outer, 0, self->profile->symbol_count * sizeof *self->outer);
    self->name_count = 0;
    bind_name(self, SYMBOL_ADMIN, (value_type){.text = true}, NULL);
}

/* A `confirm` or a `fail` sees the packet's fields, and the command's values as asked.NAME. */
static void walk_confirmation(reviewer *self, const step *confirm, const value_type *asked)
{
    walk_decoding(self, confirm->layout);
    for (size_t i = 0; i < self->profile->symbol_count; i++)
        if (type_known(asked[i]))
            bind_name(self, (symbol)i, asked[i], NULL);
    checks_step(self, confirm);
}

static void walk_command(reviewer *self, const game_command *command)
{
    const game_profile *profile = self->profile;
    value_type asked[MAX_SYMBOLS] = {{0}};
    bool is_text = command->field.kind == PT_TEXT;
    begin_call(self);
    for (size_t i = 0; i < command->argument_count; i++)
        bind_name(self, command->arguments[i], any_type, NULL);
    if (command->is_setting)
        bind_name(self, SYMBOL_VALUE,
                  reviewer_with_labels(self, (value_type){.number = !is_text, .text = is_text},
                                       command->labels),
                  NULL);
    for (const step *one = command->steps; one < command->steps + command->count; one++) {
        if (!step_awaits(one))
            walk_steps(self, one, 1);
        if (one->kind == STEP_SEND)
            walk_encoding(self, command, one->layout);
    }
    for (size_t i = 0; i < profile->symbol_count; i++)
        if (profile->symbols[i].asked)
            asked[i] = reviewer_type_of(self, profile->symbols[i].asked);
    for (const step *one = command->steps; one < command->steps + command->count && self->budget;
         one++)
        if (step_awaits(one))
            walk_confirmation(self, one, asked);
}

/* Visits the steps in every order that the gateway can run them, assuming that each `if` holds, and
 * checks each step against the names in scope. */
static void walk_profile(reviewer *self)
{
    const game_profile *profile = self->profile;
    self->nested_scopes = xcalloc(profile->packet_count + 1, sizeof(value_type *));
    self->remembered[SYMBOL_PEER].text = true;
    self->remembered[SYMBOL_CONNECT_DATA].number = true;
    self->remembered[SYMBOL_OWN_CONNECT_DATA].number = true;
    /* A packet may use what a later one remembers. */
    do {
        self->learned = false;
        for (size_t i = 0; i < profile->packet_count && reviewer_spend(self, 1); i++)
            walk_decoding(self, &profile->packets[i]);
    } while (self->learned && self->budget);
    for (size_t i = 0; i < profile->command_count && reviewer_spend(self, 16); i++)
        walk_command(self, &profile->commands[i]);
    begin_call(self);
    if (profile->own_hello)
        walk_encoding(self, NULL, profile->own_hello);
    for (size_t i = 0; i < profile->packet_count; i++)
        free(self->nested_scopes[i]);
    free(self->nested_scopes);
}

bool review_game_profile(const ini_file *file, words *findings)
{
    pt_error error;
    game_profile *profile = game_profile_compile(file, &error);
    if (!profile) {
        xcheck_ok(words_add(findings, error.text));
        return false;
    }
    reviewer *self = xmalloc(sizeof *self);
    *self = (reviewer){.profile = profile, .budget = STEP_BUDGET};
    walk_profile(self);
    checks_references(self, file);
    bool ok = self->budget == 0 || reviewer_report(self, file->path, findings);
    reviewer_free(self);
    game_profile_free(profile);
    return ok;
}
