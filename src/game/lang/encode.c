#include "game/lang/encode.h"

#include <stdlib.h>
#include <string.h>

#include "app/xalloc.h"
#include "wire/value_text.h"

enum { MAX_PACKET = 65536, MAX_FIELDS = 4096, MAX_PASSES = 8 };

/* A length or offset is known only after the later fields are written, and its own size can then
 * move them. So the packet is rebuilt with the previous pass's measurements until they stop
 * changing. */
typedef struct measurements {
    size_t lengths[MAX_FIELDS + 1]; /* by ordinal: the length plus one, or 0 */
    size_t offsets[MAX_SYMBOLS];
} measurements;

/* Where fields go, if not into binary. */
typedef struct text_target {
    const separator *split;
    bool is_json;
    json_t *json; /* what the fields of this layout have made so far; may be NULL */
} text_target;

typedef struct encode_state {
    scope *names;
    buffer *out;
    size_t at; /* the write position; after a peek it moves back, and the next field is ORed in */
    uint32_t ordinal;
    int depth;
    text_target text;
    const separator *separator_due; /* written only if another field follows */
    misfit last_field;              /* set if a reader could not tell where a next field starts */
    measurements last, next;
    pt_error *error;
} encode_state;

/* A `counts rest` field, whose value is known only when its layout ends. */
typedef struct open_length {
    uint32_t ordinal;
    size_t from;
} open_length;

static bool write_steps(encode_state *self, const layout *steps, open_length *open);

static bool put_bytes(encode_state *self, const char *bytes, uint64_t size)
{
    if (size > MAX_PACKET - self->at)
        return fail(self->error, "the packet would be over %d bytes", MAX_PACKET);
    for (size_t i = 0; i < size; i++, self->at++) {
        if (self->at == self->out->size)
            buffer_append(self->out, "", 1);
        xcheck_ok(!self->out->failed);
        self->out->data[self->at] = (char)(self->out->data[self->at] | (bytes ? bytes[i] : 0));
    }
    return true;
}

static bool begin_field(encode_state *self, const step *field)
{
    const separator *due = self->separator_due;
    if (self->last_field.why)
        return fail(self->error, "%s cannot follow %s, which %s", field->key, self->last_field.key,
                    self->last_field.why);
    self->separator_due = NULL;
    return !due || put_bytes(self, due->bytes, due->size);
}

static void end_piece(encode_state *self, const step *field, size_t start)
{
    self->separator_due = self->text.split;
    bool vanishes = self->at == start && separator_is_blanks(self->text.split);
    self->last_field = (misfit){.key = field->key, .why = vanishes ? "is empty" : NULL};
}

/* A length, not a separator, tells a reader where the bytes so far end. */
static void end_by_length(encode_state *self)
{
    self->separator_due = NULL;
    self->last_field = (misfit){0};
}

static bool fail_on_separator(encode_state *self, const step *field)
{
    return fail(self->error, "the value for %s contains %s, which would start another field",
                field->key, separator_is_blanks(self->text.split) ? "a blank" : "the separator");
}

static datum choose_value(encode_state *self, const step *field)
{
    size_t length = self->last.lengths[self->ordinal];
    if (field->is.count || field->sends.count)
        return scope_evaluate(self->names, field->is.count ? &field->is : &field->sends);
    if (length || field->counts_rest)
        return (datum){.value = pt_uint(length ? length - 1 : 0)};
    return scope_get(self->names, field->name);
}

static bool fail_to_fit(encode_state *self, const step *field, const char *what)
{
    return fail(self->error, "the value for %s does not fit its %s (%s)", field->key, what,
                field->source);
}

static bool coerce(encode_state *self, const step *field, datum *given)
{
    pt_kind kind = field->type.kind;
    pt_value *value = &given->value;
    if (value->kind == PT_NONE) {
        *value = kind == PT_TEXT ? pt_text("") : (pt_value){.kind = kind, .as.vector = {0}};
    } else if (kind == PT_TEXT && value->kind != PT_TEXT) {
        buffer text = {0};
        *value = scope_copy(self->names, datum_as(given, PT_TEXT, &text));
        buffer_free(&text);
    } else if (kind != PT_TEXT && value->kind == PT_TEXT) {
        int label = field->labels ? labels_find_label(field->labels, value->as.text) : -1;
        if (label >= 0)
            *value = pt_int(field->labels->numbers[label]);
        else if (!value_parse(&(pt_field){.name = field->key, .kind = kind}, value->as.text, value,
                              self->error))
            return false;
    }
    if (value->kind == PT_NONE || !value_convert(value, kind))
        return fail_to_fit(self, field, "type");
    return true;
}

/* Takes the reference to `value`. */
static bool store_json(encode_state *self, const step *field, json_t *value)
{
    if (!json_path_store(&field->path, &self->text.json, value))
        return fail(self->error, "the path of %s conflicts with an earlier field", field->key);
    return true;
}

static bool write_in_format(encode_state *self, const step *field, const pt_value *value)
{
    if (self->text.is_json) {
        json_t *created = json_field_create(value);
        return created ? store_json(self, field, created) : fail_to_fit(self, field, "type");
    }
    if (!begin_field(self, field))
        return false;
    size_t start = self->at;
    bool is_piece = field_is_piece(field, self->text.split);
    buffer bytes = {0};
    bool ok = is_piece ? separated_write(self->text.split, value, &bytes)
                       : field->type.write(&field->type, value, &bytes);
    if (ok)
        ok = put_bytes(self, bytes.data, bytes.size);
    else if (is_piece)
        fail_on_separator(self, field);
    else
        fail_to_fit(self, field, "type");
    buffer_free(&bytes);
    if (is_piece)
        end_piece(self, field, start);
    else if (self->text.split && field->type.sized)
        self->last_field = (misfit){.key = field->key, .why = "takes the rest of the text"};
    return ok;
}

static bool write_field(encode_state *self, const step *field)
{
    datum value = choose_value(self, field);
    if (!coerce(self, field, &value))
        return false;
    pt_value raw = value.value;
    unsigned shift = mask_shift(field->mask);
    if (field->mask && raw.as.natural & ~(field->mask >> shift))
        return fail_to_fit(self, field, "type");
    raw.as.natural <<= shift;
    bool ok = write_in_format(self, field, &raw);
    value.labels = field->labels;
    scope_bind(self->names, field->name, value);
    binding *bound = scope_find(self->names, field->name, 0);
    if (bound)
        bound->ordinal = self->ordinal;
    return ok;
}

static bool begin_json(encode_state *self, const step *parse)
{
    self->text = (text_target){.is_json = true};
    return begin_field(self, parse);
}

static bool put_json(encode_state *self)
{
    const json_t *root = self->text.json;
    if (root && !json_is_object(root) && !json_is_array(root))
        return fail(self->error, "its JSON is neither an object nor an array");
    char *text = root ? json_dumps(root, JSON_COMPACT) : xstrdup("{}");
    bool ok = put_bytes(self, xcheck(text), strlen(text));
    free(text);
    return ok;
}

static bool write_layout(encode_state *self, const layout *steps)
{
    open_length open = {0};
    text_target outer = self->text;
    bool ok = write_steps(self, steps, &open);
    if (ok && self->text.is_json)
        ok = put_json(self);
    json_decref(self->text.json);
    self->text = outer;
    if (ok && open.ordinal) {
        self->next.lengths[open.ordinal] = self->at - open.from + 1;
        end_by_length(self);
    }
    return ok;
}

/* Builds a group once, and appends it to `items`, or with none stores it at the field's path. */
static bool write_json_round(encode_state *self, const step *field, json_t *items)
{
    json_t *outer = self->text.json;
    self->text.json = NULL;
    bool ok = write_steps(self, field->layout, &(open_length){0});
    json_t *built = self->text.json ? self->text.json : xcheck(json_object());
    self->text.json = outer;
    if (ok && !items)
        return store_json(self, field, built);
    if (ok)
        xcheck_ok(json_array_append(items, built) == 0);
    json_decref(built);
    return ok;
}

static bool write_round(encode_state *self, const step *field)
{
    if (!group_is_piece(field, self->text.split))
        return write_layout(self, field->layout);
    if (!begin_field(self, field))
        return false;
    size_t start = self->at;
    if (!write_layout(self, field->layout))
        return false;
    if (!separator_allows(self->text.split, buffer_text(self->out) + start, self->at - start))
        return fail_on_separator(self, field);
    end_piece(self, field, start);
    return true;
}

static bool write_group(encode_state *self, const step *field)
{
    uint64_t rounds = !field->until.count && !field->repeated;
    if (field->times.count && !scope_count(self->names, &field->times, &rounds))
        return fail(self->error, "the count for %s is not known", field->key);
    if (field->until.count) {
        step terminator = *field->layout->steps;
        terminator.is = field->until;
        return write_field(self, &terminator);
    }
    size_t bindings = self->names->count;
    if (rounds > MAX_FIELDS)
        return fail(self->error, "%s repeats too often", field->key);
    json_t *items = self->text.is_json && step_repeats(field) ? xcheck(json_array()) : NULL;
    if (items && !store_json(self, field, items)) /* the document keeps it alive */
        return false;
    for (; rounds > 0; rounds--) {
        if (field->layout->has_value)
            scope_bind(self->names, SYMBOL_VALUE, choose_value(self, field));
        if (!(self->text.is_json ? write_json_round(self, field, items) : write_round(self, field)))
            return false;
        if (field->layout->has_value || field->times.count)
            self->names->count = bindings;
    }
    return true;
}

/* If `size` starts with the name of an earlier field, records the value that this field must have.
 * Any other size is fixed, and is filled up with zeros. */
static bool apply_size(encode_state *self, const step *field, size_t length)
{
    const term *first = field->size.terms;
    const binding *counter = first->kind == TERM_NAME && !first->subtract
                                 ? scope_find(self->names, first->name, 0)
                                 : NULL;
    uint64_t size;
    pt_value total = scope_evaluate(self->names, &field->size).value;
    if (counter && counter->ordinal && value_convert(&total, PT_INT) && total.kind == PT_INT) {
        /* In `size n - 1`, n must be the length plus one. */
        uint64_t added = total.as.natural - counter->datum.value.as.natural;
        self->next.lengths[counter->ordinal] = (size_t)(length - added + 1);
        return true;
    }
    if (!scope_count(self->names, &field->size, &size) || length > size)
        return fail_to_fit(self, field, "size");
    return put_bytes(self, NULL, size - length);
}

static bool write_field_or_group(encode_state *self, const step *field, open_length *open)
{
    if (self->ordinal == MAX_FIELDS)
        return fail(self->error, "the packet has more than %d fields", MAX_FIELDS);
    self->ordinal++;
    self->next.offsets[field->name] = self->at;
    if (field->optional && choose_value(self, field).value.kind == PT_NONE)
        return true;
    if ((field->kind == STEP_FIELD || field->size.count || field->pad) && !begin_field(self, field))
        return false;
    size_t start = self->next.offsets[field->name] = self->at;
    if (field->kind == STEP_FIELD && !write_field(self, field))
        return false;
    if (field->kind == STEP_GROUP && !write_group(self, field))
        return false;
    if (field->size.count && !apply_size(self, field, self->at - start))
        return false;
    if (field->size.count)
        end_by_length(self);
    if (!put_bytes(self, NULL, step_padding(field, self->at - start)))
        return false;
    if (field->counts_rest)
        *open = (open_length){.ordinal = self->ordinal, .from = self->at};
    if (field->peek)
        self->at = start;
    return true;
}

static bool write_steps(encode_state *self, const layout *steps, open_length *open)
{
    if (self->depth == MAX_NESTING)
        return fail(self->error, "its groups nest too deep");
    self->depth++;
    bool ok = true;
    for (const step *one = steps->steps; ok && one < steps->steps + steps->count; one++) {
        if (one->kind > STEP_LET || one->kind == STEP_WHEN ||
            !scope_holds(self->names, &one->only_if))
            continue;
        if (one->kind == STEP_LET)
            scope_bind(self->names, one->name, scope_evaluate(self->names, &one->value));
        else if (one->kind == STEP_SPLIT)
            self->text.split = &one->separator;
        else if (one->kind == STEP_PARSE)
            ok = begin_json(self, one);
        else
            ok = one->kind == STEP_INCLUDE ? write_steps(self, one->layout, open)
                                           : write_field_or_group(self, one, open);
    }
    self->depth--;
    return ok;
}

bool encode(const layout *message, scope *names, buffer *out, pt_error *error)
{
    encode_state *self = xmalloc(sizeof *self);
    *self = (encode_state){.names = names, .out = out, .error = error};
    size_t bindings = names->count;
    bool ok = true;
    bool stable = false;
    names->offsets = self->last.offsets;
    /* A placeholder for the first pass, large enough that `@name - 3` is not negative. */
    for (size_t i = 0; i < MAX_SYMBOLS; i++)
        self->last.offsets[i] = 100;
    for (int pass = 0; ok && !stable; pass++) {
        buffer_truncate(out, 0);
        self->at = self->ordinal = 0;
        end_by_length(self);
        memset(&self->next, 0, sizeof self->next);
        ok = write_layout(self, message);
        if (ok && (pass >= MAX_PASSES || names->overflowed))
            ok = fail(error, "its lengths do not settle");
        stable = memcmp(&self->last, &self->next, sizeof self->next) == 0;
        self->last = self->next;
        names->count = bindings;
    }
    names->offsets = NULL;
    free(self);
    if (!ok)
        error_prefix(error, "cannot build %s: ", message->name);
    return ok;
}
