#include "game/lang/parse_steps.h"

#include <stdio.h>
#include <string.h>

#include "base/parse.h"
#include "base/text.h"
#include "game/lang/parse_formats.h"
#include "game/lang/parse_values.h"

#define MODIFIERS "is,sends,size,times,until,mask,pad,as,at,counts,peek,optional,repeated"

static bool parse_positive(compiler *self, const char *after, uint64_t most, uint64_t *out)
{
    const char *token = token_take(self);
    if (!parse_uint(token, out) || *out < 1 || *out > most)
        return fail(self->error, "\"%s\" cannot follow %s; it needs a number from 1 up", token,
                    after);
    return true;
}

static bool parse_modifier(compiler *self, step *out)
{
    enum { MASK = 5, PAD, AS, AT, COUNTS };
    expression *expressions[] = {&out->is, &out->sends, &out->size, &out->times, &out->until};
    bool *switches[] = {&out->counts_rest, &out->peek, &out->optional, &out->repeated};
    suggestion hint = {.typed = token_take(self)};
    int which = list_find(MODIFIERS, hint.typed);
    if (which < 0) {
        suggest_list(&hint, MODIFIERS);
        return fail(self->error, "\"%s\" cannot follow a type%s", hint.typed, hint.text);
    }
    if (which < MASK)
        return parse_expression(self, expressions[which]);
    if (which == MASK)
        return parse_positive(self, "mask", UINT64_MAX, &out->mask);
    if (which == PAD)
        return parse_positive(self, "pad", 4096, &out->pad);
    if (which == AS)
        return (out->labels = LOOKUP(self, "enum", token_take(self), label_sets, label_set_count));
    out->has_path |= which == AT;
    if (which == AT)
        return parse_json_path(self, &out->path);
    *switches[which - COUNTS] = true;
    if (which == COUNTS && !token_accept(self, "rest"))
        return fail(self->error, "write: counts rest");
    return true;
}

static bool type_can_hold(field_type type, pt_value value)
{
    buffer bytes = {0};
    if (!value_convert(&value, type.kind))
        return false;
    bool fits = !type.write || type.write(&type, &value, &bytes);
    buffer_free(&bytes);
    return fits;
}

/* Refuses an `is` that can never pass: its layout would never match, and a player could then send a
 * gateway packet unnoticed. */
static bool check_constants(compiler *self, const step *field)
{
    pt_kind kind = field->type.kind;
    if (field->mask && kind == PT_UINT && !type_can_hold(field->type, pt_uint(field->mask)))
        return fail(self->error, "the mask has bits that this type lacks");
    if (field->is.count != 1 || field->is.terms->kind != TERM_LITERAL)
        return true;
    pt_value wanted = field->is.terms->literal;
    if (wanted.kind == PT_TEXT && field->labels) {
        if (labels_find_label(field->labels, wanted.as.text) >= 0)
            return true;
        return fail(self->error, "%s has no label \"%s\"%s", field->labels->name, wanted.as.text,
                    labels_suggest(&(suggestion){.typed = wanted.as.text}, field->labels));
    }
    if ((wanted.kind == PT_TEXT) != (kind == PT_TEXT))
        return fail(self->error, "this field is %s",
                    kind == PT_TEXT ? "text: use quotes" : "a number");
    if (field->is.terms->subtract)
        wanted = wanted.kind == PT_UINT ? pt_int((int64_t)(0 - wanted.as.natural))
                                        : pt_float(-wanted.as.real);
    if (field->type.hex && wanted.as.text[strspn(wanted.as.text, "0123456789abcdef")])
        return fail(self->error, "write bytes in lower-case hex, with no spaces");
    bool fits = field->mask ? wanted.kind == PT_UINT &&
                                  !(wanted.as.natural & ~(field->mask >> mask_shift(field->mask)))
                            : type_can_hold(field->type, wanted);
    if (!fits)
        return fail(self->error, "this field can never have the value after \"is\"");
    return true;
}

static bool check_modifiers(compiler *self, const step *field)
{
    bool plain = field->kind == STEP_FIELD;
    pt_kind kind = plain ? field->type.kind : PT_NONE;
    bool has_value = plain || (field->layout && field->layout->has_value);
    int repeats = (field->times.count > 0) + (field->until.count > 0) + field->repeated;
    if ((field->mask || field->counts_rest) && kind != PT_INT && kind != PT_UINT)
        return fail(self->error, "mask and counts rest are for whole numbers");
    if ((field->is.count || field->sends.count || field->labels) && (!has_value || repeats))
        return fail(self->error, "is, sends and as are for a field with one value");
    if (repeats > 1 || (repeats && field->kind != STEP_GROUP))
        return fail(self->error, "only a group repeats, by one of times, until and repeated");
    if (field->until.count &&
        (!field->layout || !field->layout->count || field->layout->steps->kind != STEP_FIELD))
        return fail(self->error, "until needs a group that starts with a plain field");
    if (field->size.count && plain && !field->type.sized)
        return fail(self->error, "size is for text, bytes, groups and packets");
    if (plain && !field->type.read && (field->peek || field->pad || field->counts_rest))
        return fail(self->error, "peek, pad and counts rest are for binary types");
    if (field->path.names_item && !plain)
        return fail(self->error, "at \"#\" is for a field, not a group");
    return plain ? check_constants(self, field) : true;
}

static bool use_group(compiler *self, const char *name, step *out)
{
    out->layout = LOOKUP(self, "group", name, groups, group_count);
    if (out->layout && !out->layout->compiled)
        return fail(self->error, "a group can use only the groups above it; move [group %s] up",
                    name);
    return out->layout != NULL;
}

static bool parse_field(compiler *self, step *out)
{
    suggestion hint = {.typed = token_take(self)};
    const layout *group = LOOKUP(self, "group", hint.typed, groups, group_count);
    field_type type;
    if (field_type_find(hint.typed, &type, &hint) &&
        !(type.gives_way && group && group->compiled)) {
        out->type = type;
        out->kind = STEP_FIELD;
    } else if (name_equal(hint.typed, "packets")) {
        out->kind = STEP_PACKETS;
    } else if (group) {
        out->kind = STEP_GROUP;
        if (!use_group(self, hint.typed, out))
            return false;
    } else {
        for (size_t i = 0; i < self->out->group_count; i++)
            suggest(&hint, self->out->groups[i].name);
        if (name_equal(hint.typed, "json") || name_equal(out->key, "separator"))
            text_copy(hint.text, sizeof hint.text,
                      "; for text, write split by = \"|\" or parse as = json");
        return fail(self->error, "%s needs a type, such as u16, or a group, not \"%s\"%s", out->key,
                    hint.typed, hint.text);
    }
    while (*token_peek(self) && !name_equal(token_peek(self), "if"))
        if (!parse_modifier(self, out))
            return false;
    if (!out->has_path)
        out->path = json_path_of_key(self, out->key);
    if (!compiler_symbol(self, out->key, true, &out->name))
        return false;
    return check_modifiers(self, out);
}

static bool find_record(compiler *self, const char *name, step *out)
{
    const record_def *kind = LOOKUP(self, "record", name, records, record_count);
    out->index = kind ? (size_t)(kind - self->out->records) : 0;
    return kind;
}

static bool find_setting(compiler *self, step *out)
{
    suggestion hint = {.typed = out->subject};
    for (out->index = 0; out->index < self->out->command_count; out->index++) {
        const game_command *setting = &self->out->commands[out->index];
        if (setting->is_setting && name_equal(setting->name, out->subject))
            return true;
        if (setting->is_setting)
            suggest(&hint, setting->name);
    }
    return fail(self->error, "there is no [setting %s]%s", out->subject, hint.text);
}

static bool parse_variable(compiler *self, step *out)
{
    if (out->kind == STEP_ABOUT && name_equal(out->subject, "slot")) {
        out->name = SYMBOL_SLOT;
        return true;
    }
    if (!compiler_symbol(self, out->subject, out->kind != STEP_ABOUT, &out->name))
        return false;
    symbol_info *info = &self->out->symbols[out->name];
    if (out->kind != STEP_LET && info->memory < 0)
        info->memory = (int)self->out->memory_size++;
    return true;
}

static bool parse_subject(compiler *self, step *out)
{
    if (out->kind == STEP_UPDATE || out->kind == STEP_DELETE)
        return find_record(self, out->subject, out);
    if (out->kind == STEP_SETTING)
        return find_setting(self, out);
    if (out->kind == STEP_LET || out->kind == STEP_REMEMBER || out->kind == STEP_ABOUT)
        return parse_variable(self, out);
    if (out->kind == STEP_FROZEN) {
        int part = list_find("seconds,by,reason", out->subject);
        out->index = (size_t)part;
        if (part < 0)
            return fail(self->error, "frozen takes seconds, by or reason, not \"%s\"",
                        out->subject);
    }
    if (!name_valid(out->subject, ""))
        return fail(self->error, "\"%s\" must be one word of letters, digits, _ and -",
                    out->subject);
    return true;
}

static bool parse_send(compiler *self, const game_command *command, step *out)
{
    int to = list_find("peer,players,server", out->subject);
    if (to < 0)
        return fail(self->error, "send goes to peer, players or server, not \"%s\"", out->subject);
    out->index = (size_t)to;
    if (!(out->layout = LOOKUP(self, "packet", token_take(self), packets, packet_count)))
        return false;
    if (to == TO_PEER && !command->takes_peer)
        return fail(self->error, "send peer needs a usage that starts with PEER");
    if (to == TO_SERVER && !self->out->own_link)
        return fail(self->error, "send server needs own_link = on in [game]");
    if (to == TO_SERVER && out->layout->from != FROM_GATEWAY)
        return fail(self->error,
                    "[packet %s] must say from = gateway, so that players cannot send it",
                    out->layout->name);
    return true;
}

/* A `fail` may give its text after the packet's name. */
static bool parse_awaited(compiler *self, step *out)
{
    layout *packet = LOOKUP(self, "packet", token_take(self), packets, packet_count);
    if (!packet)
        return false;
    packet->confirms = true;
    out->layout = packet;
    if (out->kind == STEP_CONFIRM || !*token_peek(self) || name_equal(token_peek(self), "if"))
        return true;
    return parse_expression(self, &out->value);
}

static bool parse_statement(compiler *self, const game_command *command, step *out)
{
    switch (out->kind) {
    case STEP_WHEN:
        return parse_condition(self, &out->only_if);
    case STEP_INCLUDE:
        return use_group(self, token_take(self), out);
    case STEP_SPLIT:
    case STEP_PARSE:
        return parse_format(self, out);
    case STEP_CLEAR:
        return find_record(self, token_take(self), out);
    case STEP_SEND:
        return parse_send(self, command, out);
    case STEP_CONFIRM:
    case STEP_FAIL:
        return parse_awaited(self, out);
    case STEP_DISCONNECT:
        if (!command->needs_peer)
            return fail(self->error, "disconnect needs a usage that starts with PEER");
        break;
    default:
        if (!parse_subject(self, out))
            return false;
    }
    return parse_expression(self, &out->value);
}

static const struct verb {
    const char *name;
    bool has_subject;
} verbs[] = {
    [STEP_INCLUDE] = {.name = "include"},
    [STEP_SPLIT] = {.name = "split", .has_subject = true},
    [STEP_PARSE] = {.name = "parse", .has_subject = true},
    [STEP_WHEN] = {.name = "when"},
    [STEP_LET] = {.name = "let", .has_subject = true},
    [STEP_REMEMBER] = {.name = "remember", .has_subject = true},
    [STEP_PEER] = {.name = "peer", .has_subject = true},
    [STEP_ABOUT] = {.name = "about", .has_subject = true},
    [STEP_UPDATE] = {.name = "update", .has_subject = true},
    [STEP_DELETE] = {.name = "delete", .has_subject = true},
    [STEP_CLEAR] = {.name = "clear"},
    [STEP_SETTING] = {.name = "setting", .has_subject = true},
    [STEP_FACT] = {.name = "fact", .has_subject = true},
    [STEP_FROZEN] = {.name = "frozen", .has_subject = true},
    [STEP_EVENT] = {.name = "event", .has_subject = true},
    [STEP_SEND] = {.name = "send", .has_subject = true},
    [STEP_DISCONNECT] = {.name = "disconnect"},
    [STEP_CONFIRM] = {.name = "confirm"},
    [STEP_FAIL] = {.name = "fail"},
};

/* Sets the step's kind. In a layout, a one-word key that is not a verb names a field. */
static bool parse_key(compiler *self, const char *key, const game_command *command, step *out)
{
    char first[PT_MAX_NAME + 1];
    size_t size = strcspn(key, " ");
    text_clean(first, sizeof first, key, size);
    suggestion hint = {.typed = first};
    bool has_subject = key[size] != '\0';
    out->subject = out->key =
        compiler_strdup(self, key + size * has_subject + strspn(key + size, " "));
    for (step_kind kind = STEP_INCLUDE; kind < COUNT(verbs); kind++) {
        const struct verb *verb = &verbs[kind];
        if (kind != STEP_LET && (kind >= STEP_SEND) != (command != NULL))
            continue;
        suggest(&hint, verb->name);
        if (verb->has_subject == has_subject && name_equal(verb->name, first)) {
            char *canonical = compiler_alloc(self, strlen(key), 1);
            snprintf(canonical, strlen(key) + 1, has_subject ? "%s %s" : "%s", verb->name,
                     out->subject);
            out->key = canonical;
            out->kind = kind;
            return true;
        }
    }
    if (command)
        suggest_list(&hint, command->is_setting ? "values,help,role,read_only,wait"
                                                : "usage,help,role,destructive,unavailable,wait");
    if (has_subject || command)
        return fail(self->error, "unknown key \"%s\"%s", key, hint.text);
    return true;
}

bool parse_step(compiler *self, const ini_entry *entry, const game_command *command, step *out)
{
    *out = (step){.kind = STEP_FIELD};
    if (!parse_key(self, entry->key, command, out))
        return false;
    /* A right side that is all in quotes is text only in the steps that take a value. */
    ini_entry unquoted = *entry;
    unquoted.quoted &=
        out->kind == STEP_SPLIT ||
        (out->kind >= STEP_LET && out->kind <= STEP_EVENT && out->kind != STEP_CLEAR);
    out->source = tokens_read(self, &unquoted);
    if (!(out->kind == STEP_FIELD ? parse_field(self, out) : parse_statement(self, command, out)))
        return false;
    if (out->kind != STEP_WHEN && token_accept(self, "if") && !parse_condition(self, &out->only_if))
        return false;
    if (*token_peek(self))
        return fail(self->error, "\"%s\" is not expected here%s", token_peek(self),
                    out->value.count ? "; text goes in double quotes" : "");
    return true;
}
