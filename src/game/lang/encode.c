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

typedef struct encode_state {
    scope *names;
    buffer *out;
    size_t at; /* the write position; after a peek it moves back, and the next field is ORed in */
    uint32_t ordinal;
    int depth;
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
    buffer bytes = {0};
    bool ok = field->type.write(&field->type, &raw, &bytes)
                  ? put_bytes(self, bytes.data, bytes.size)
                  : fail_to_fit(self, field, "type");
    buffer_free(&bytes);
    value.labels = field->labels;
    scope_bind(self->names, field->name, value);
    binding *bound = scope_find(self->names, field->name, 0);
    if (bound)
        bound->ordinal = self->ordinal;
    return ok;
}

static bool write_layout(encode_state *self, const layout *steps)
{
    open_length open = {0};
    if (!write_steps(self, steps, &open))
        return false;
    if (open.ordinal)
        self->next.lengths[open.ordinal] = self->at - open.from + 1;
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
    for (; rounds > 0; rounds--) {
        if (field->layout->has_value)
            scope_bind(self->names, SYMBOL_VALUE, choose_value(self, field));
        if (!write_layout(self, field->layout))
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
    size_t start = self->at;
    if (self->ordinal == MAX_FIELDS)
        return fail(self->error, "the packet has more than %d fields", MAX_FIELDS);
    self->ordinal++;
    self->next.offsets[field->name] = start;
    if (field->optional && choose_value(self, field).value.kind == PT_NONE)
        return true;
    if (field->kind == STEP_FIELD && !write_field(self, field))
        return false;
    if (field->kind == STEP_GROUP && !write_group(self, field))
        return false;
    if (field->size.count && !apply_size(self, field, self->at - start))
        return false;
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
