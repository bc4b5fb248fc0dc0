#include "game/review/checks.h"

#include <string.h>

#include "base/parse.h"

static const step_place *place_of(const reviewer *self, const step *one)
{
    const step_place *place = self->profile->places;
    while (place->at != one)
        place++;
    return place;
}

/* Explaining a failure searches the whole game profile, so it is charged to the budget. */
static bool should_explain(reviewer *self, const void *subject)
{
    if (reviewer_has_passed(self, subject))
        return false;
    return reviewer_spend(self, 1 + self->profile->place_count / 16 + self->name_count);
}

static bool defines(const step *one, symbol name)
{
    return one->name == name && (one->kind <= STEP_GROUP || one->kind == STEP_LET);
}

/* Finds the step that defines a name, directly or through a group. */
static const step *find_definition(reviewer *self, const step *first, const step *end, symbol name,
                                   int depth)
{
    for (const step *one = first; one < end && self->budget > 0 && depth < MAX_NESTING; one++) {
        const layout *group =
            one->kind == STEP_GROUP || one->kind == STEP_INCLUDE ? one->layout : NULL;
        self->budget--;
        if (defines(one, name) ||
            (group &&
             find_definition(self, group->steps, group->steps + group->count, name, depth + 1)))
            return one;
    }
    return NULL;
}

/* Finds a definition in the same section, at or after `use`. */
static const step *find_below(reviewer *self, const step *use, symbol name)
{
    reviewer_spend(self, self->profile->place_count / 1024);
    return find_definition(self, use, place_of(self, use)->section_end, name, 0);
}

static void explain_unknown(reviewer *self, const step *use, const term *part)
{
    const symbol_info *info = &self->profile->symbols[part->name];
    suggestion hint = {.typed = info->name};
    int line = place_of(self, use)->line;
    const step *below = find_below(self, use, part->name);
    if (below) {
        reviewer_fail(self, part, line, true, "\"%s\" is used before line %d gives it a value; %s",
                      info->name, place_of(self, below)->line,
                      below == use ? "a step cannot use its own name"
                                   : "move that line above this one");
        return;
    }
    for (size_t i = 0; i < self->name_count; i++)
        suggest(&hint, self->profile->symbols[self->names[i].name].name);
    for (size_t i = 0; i < self->profile->place_count; i++) {
        const step_place *place = &self->profile->places[i];
        if (!defines(place->at, part->name))
            continue;
        reviewer_fail(self, part, line, true,
                      "\"%s\" has no value here: it belongs to [%s %s], on line %d%s", info->name,
                      place->section->kind, place->section->name, place->line,
                      hint.text[0] ? hint.text : "; \"remember\" keeps a value for later packets");
        return;
    }
    reviewer_fail(
        self, part, line, true, "\"%s\" has no value here%s", info->name,
        info->asked
            ? "; asked.NAME is a value that the command had, in the \"if\" of its confirm or fail"
            : hint.text);
}

static void check_offset(reviewer *self, const step *use, const term *part)
{
    const layout *packet = self->packet;
    if (self->encoding &&
        find_definition(self, packet->steps, packet->steps + packet->count, part->name, 0))
        reviewer_pass(self, part);
    else if (should_explain(self, part))
        reviewer_fail(
            self, part, place_of(self, use)->line, true,
            "@%s has no value here; it is the offset of a field in a packet that is being built",
            self->profile->symbols[part->name].name);
}

static void check_names(reviewer *self, const step *use, const expression *expr)
{
    for (size_t i = 0; i < expr->count; i++) {
        const term *part = &expr->terms[i];
        if (part->kind == TERM_OFFSET)
            check_offset(self, use, part);
        else if (part->kind == TERM_NAME && type_known(reviewer_type_of(self, part->name)))
            reviewer_pass(self, part);
        else if (part->kind == TERM_NAME && should_explain(self, part))
            explain_unknown(self, use, part);
    }
}

static const char *fixed_text(const expression *expr)
{
    bool is_text = expr->count == 1 && expr->terms->kind == TERM_LITERAL &&
                   expr->terms->literal.kind == PT_TEXT;
    return is_text ? expr->terms->literal.as.text : NULL;
}

/* Text that stands for a number must be one of that number's labels. */
static void check_label(reviewer *self, const step *use, const expression *expr, value_type number,
                        const char *name)
{
    suggestion hint = {.typed = fixed_text(expr)};
    const label_set *last = NULL;
    int64_t whole;
    double real;
    if (!hint.typed || !type_known(number))
        return;
    bool fits = number.text || parse_int(hint.typed, &whole) || parse_real(hint.typed, &real);
    for (size_t i = 0; !fits && i < 64; i++) {
        if (!(number.labels >> i & 1))
            continue;
        last = &self->profile->label_sets[i];
        reviewer_spend(self, last->count / 16);
        fits = labels_find_label(last, hint.typed) >= 0;
    }
    if (fits)
        reviewer_pass(self, expr);
    else if (!should_explain(self, expr))
        return;
    else if (!last)
        reviewer_fail(self, expr, place_of(self, use)->line, true,
                      "%s is a number with no labels, so it is never \"%s\"", name, hint.typed);
    else
        reviewer_fail(self, expr, place_of(self, use)->line, true, "%s has no label \"%s\"%s",
                      last->name, hint.typed, labels_suggest(&hint, last));
}

static void check_compared_label(reviewer *self, const step *use, const expression *text,
                                 const expression *other)
{
    if (other->count == 1 && other->terms->kind == TERM_NAME && !other->joins_text)
        check_label(self, use, text, reviewer_type_of(self, other->terms->name),
                    self->profile->symbols[other->terms->name].name);
}

/* An `update` takes its fields from the names in scope, so it misses those defined below it. */
static void check_update(reviewer *self, const step *update)
{
    const record_def *kind = &self->profile->records[update->index];
    for (size_t i = 0; i < kind->count; i++) {
        bool in_scope = type_known(self->outer[kind->names[i]]);
        for (size_t j = 0; j < self->name_count; j++)
            in_scope |= self->names[j].name == kind->names[i];
        const step *below = in_scope ? NULL : find_below(self, update, kind->names[i]);
        if (in_scope || below)
            reviewer_pass(self, &kind->fields[i]);
        if (!below || !should_explain(self, update))
            continue;
        const step *end = place_of(self, update)->section_end;
        const step *later = below;
        while (later < end && later->kind != STEP_UPDATE)
            later++;
        if (later == end)
            reviewer_fail(
                self, update, place_of(self, update)->line, true,
                "%s takes \"%s\" before line %d gives it a value; move this line below that one",
                update->key, kind->fields[i].name, place_of(self, below)->line);
    }
}

void checks_step(reviewer *self, const step *one)
{
    const expression *const used[] = {&one->value, &one->is, &one->size, &one->times, &one->until};
    for (size_t i = 0; i < COUNT(used); i++)
        check_names(self, one, used[i]);
    if (self->encoding)
        check_names(self, one, &one->sends);
    for (size_t i = 0; i < one->only_if.count; i++) {
        const test *compared = &one->only_if.tests[i];
        check_names(self, one, &compared->left);
        check_names(self, one, &compared->right);
        check_compared_label(self, one, &compared->left, &compared->right);
        check_compared_label(self, one, &compared->right, &compared->left);
    }
    if (one->until.count && one->layout->steps->type.kind != PT_TEXT)
        check_label(self, one, &one->until, (value_type){.number = true}, "what until compares");
    const label_set *choices =
        one->kind == STEP_SETTING ? self->profile->commands[one->index].labels : NULL;
    if (choices)
        check_label(self, one, &one->value,
                    reviewer_with_labels(self, (value_type){.number = true}, choices),
                    one->subject);
    if (one->kind == STEP_UPDATE)
        check_update(self, one);
}

/* When a packet is built, a field takes the value of its name, so a `let` must come before the
 * send. */
static void check_given_value(reviewer *self, const step *field, value_type type)
{
    bool given = type_known(reviewer_type_of(self, field->name));
    for (size_t i = 0; i < self->name_count; i++) {
        const step *from = self->names[i].from;
        if (self->names[i].name == field->name && from && from->kind == STEP_LET)
            check_label(self, from, &from->value, type, field->key);
    }
    for (size_t i = 0; self->sender && i < self->sender->count; i++) {
        const step *let = &self->sender->steps[i];
        if (!defines(let, field->name))
            continue;
        if (given)
            reviewer_pass(self, let);
        else if (should_explain(self, let))
            reviewer_fail(self, let, place_of(self, let)->line, false,
                          "\"%s\" gets its value after %s is sent; move this line above the send",
                          field->key, self->packet->name);
    }
}

void checks_field_value(reviewer *self, const step *field, value_type type)
{
    pt_kind kind = field->type.kind; /* PT_NONE for a group */
    check_label(self, field, &field->is, type, field->key);
    /* These can also be sent from text, such as "yes" or "1, 2". */
    type.text |= kind == PT_BOOL || kind_axes(kind) || (field->kind == STEP_GROUP && !type.labels);
    check_label(self, field, &field->sends, type, field->key);
    if (self->encoding && !field->is.count && !field->sends.count)
        check_given_value(self, field, type);
}

static bool sets_peer(const reviewer *self, const char *what)
{
    for (size_t i = 0; i < self->profile->place_count; i++) {
        const step *one = self->profile->places[i].at;
        if (one->kind == STEP_PEER && name_equal(one->subject, what))
            return true;
    }
    return false;
}

static void check_about(reviewer *self, const step_place *about, bool has_slots)
{
    symbol name = about->at->name;
    suggestion hint = {.typed = about->at->subject};
    if (name == SYMBOL_SLOT && !has_slots)
        reviewer_fail(self, about, about->line, true,
                      "no \"peer slot\" step gives any peer a slot");
    if (name == SYMBOL_SLOT || type_known(self->remembered[name]))
        return;
    for (size_t i = 0; i < self->profile->symbol_count; i++)
        if (type_known(self->remembered[i]))
            suggest(&hint, self->profile->symbols[i].name);
    reviewer_fail(self, about, about->line, true, "no step says \"remember %s\"%s", hint.typed,
                  hint.text);
}

static void check_detail(reviewer *self, const step_place *detail, bool has_names, bool has_slots)
{
    suggestion hint = {.typed = detail->at->subject};
    suggest_list(&hint, has_names ? "" : "name");
    suggest_list(&hint, has_slots ? "" : "slot");
    if (hint.text[0])
        reviewer_fail(self, detail, detail->line, false, "\"%s\" will be a detail of the peer%s",
                      hint.typed, hint.text);
}

static void check_record(reviewer *self, const record_def *kind, const ini_section *section)
{
    for (size_t i = 0; i < kind->count && self->budget > 0; i++) {
        suggestion hint = {.typed = kind->fields[i].name};
        if (reviewer_has_passed(self, &kind->fields[i]))
            continue;
        reviewer_spend(self, self->profile->symbol_count / 4);
        for (size_t j = 0; j < self->profile->symbol_count; j++)
            if (self->profile->symbols[j].defined && j != kind->names[i])
                suggest(&hint, self->profile->symbols[j].name);
        reviewer_fail(self, &kind->fields[i], section->entries[i].line, false,
                      "no packet has a field \"%s\" above an \"update %s\"%s", hint.typed,
                      kind->name, hint.text);
    }
}

static bool holds_packets(reviewer *self, const layout *outer, int depth)
{
    for (const step *one = outer->steps; one < outer->steps + outer->count && self->budget > 0;
         one++) {
        bool has_steps =
            (one->kind == STEP_GROUP || one->kind == STEP_INCLUDE) && depth < MAX_NESTING;
        self->budget--;
        if (one->kind == STEP_PACKETS || (has_steps && holds_packets(self, one->layout, depth + 1)))
            return true;
    }
    return false;
}

static void check_inside(reviewer *self, const layout *packet, const ini_section *section)
{
    if (packet->inside && !holds_packets(self, packet->inside, 0))
        reviewer_fail(self, section, ini_find(section, "inside")->line, true,
                      "[packet %s] has no field of the type \"packets\", so nothing is inside it",
                      packet->inside->name);
}

/* For a step in FORMAT_SEPARATED: its separator, or NULL if that comes from an included group. */
static const separator *separator_at(const step_place *place)
{
    const step *above = place->at - 1;
    while (above->kind != STEP_SPLIT && !(above->kind == STEP_INCLUDE && above->layout->opens))
        above--;
    return above->kind == STEP_SPLIT ? &above->separator : NULL;
}

static void check_separated(reviewer *self, const step_place *place)
{
    const step *field = place->at;
    const separator *by = field->is.count && reviewer_spend(self, 16) ? separator_at(place) : NULL;
    const char *wanted = fixed_text(&field->is);
    if (wanted && field->type.kind == PT_TEXT && field_is_piece(field, by) &&
        !separator_allows(by, wanted, strlen(wanted)))
        reviewer_fail(self, place, place->line, true,
                      "%s ends at the separator, so it is never \"%s\"", field->key, wanted);
    if (!field->type.sized || field->size.count || field->peek || field->only_if.count)
        return;
    const step *next = field + 1;
    while (next < place->section_end && next->kind > STEP_PACKETS)
        next++;
    if (next < place->section_end)
        reviewer_fail(self, place, place->line, true,
                      "%s takes all the rest, and leaves nothing for %s; \"word\" takes one piece",
                      field->key, next->key);
}

void checks_references(reviewer *self, const ini_file *file)
{
    bool has_names = sets_peer(self, "name");
    bool has_slots = sets_peer(self, "slot");
    for (size_t i = 0; i < self->profile->place_count; i++) {
        const step_place *place = &self->profile->places[i];
        if (place->at->kind == STEP_ABOUT)
            check_about(self, place, has_slots);
        else if (place->at->kind == STEP_PEER)
            check_detail(self, place, has_names, has_slots);
        else if (place->at->kind == STEP_FIELD && place->at->format == FORMAT_SEPARATED)
            check_separated(self, place);
    }
    const record_def *record = self->profile->records;
    const layout *packet = self->profile->packets;
    for (const ini_section *section = file->sections; section < file->sections + file->count;
         section++) {
        if (name_equal(section->kind, "record"))
            check_record(self, record++, section);
        else if (name_equal(section->kind, "packet"))
            check_inside(self, packet++, section);
    }
}
