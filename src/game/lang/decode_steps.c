#include "game/lang/decode_steps.h"

#include <stdlib.h>

#include "app/xalloc.h"
#include "base/words.h"

static bool read_steps(decode_state *self, const layout *steps, bytes_in *in,
                       const uint8_t **limit);

static bool spend_step(decode_state *self)
{
    if (self->budget == 0)
        return false;
    self->budget--;
    return true;
}

static inline void trace_field(const decode_state *self, const step *field, const datum *value)
{
    buffer *trace = self->packet->trace;
    if (!trace || trace->size >= MAX_TRACE || field->name == SYMBOL_IGNORED)
        return;
    bool vector = kind_axes(value->value.kind);
    buffer_printf(trace, " %s=%s", field->key, vector ? "(" : "");
    if (value->value.kind == PT_TEXT)
        quoted_append(trace, value->value.as.text);
    else
        datum_append(trace, value);
    buffer_puts(trace, vector ? ")" : "");
}

static bool bind_value(decode_state *self, const step *field, datum value)
{
    value.labels = field->labels ? field->labels : value.labels;
    if (field->is.count) {
        datum wanted = scope_evaluate(self->names, &field->is);
        if (!datum_equal(&value, &wanted))
            return false;
    }
    scope_bind(self->names, field->name, value);
    trace_field(self, field, &value);
    return true;
}

static pt_value read_plain(const step *field, bytes_in *in, text_space *space)
{
    pt_value value = field->type.read(&field->type, in, space);
    return field->mask ? pt_uint((value.as.natural & field->mask) >> mask_shift(field->mask))
                       : value;
}

/* Shortens `in` to `size` bytes. Returns its old end, or NULL if it has too few bytes. */
static const uint8_t *narrow(bytes_in *in, uint64_t size)
{
    const uint8_t *end = in->end;
    if (size > (size_t)(in->end - in->at))
        return NULL;
    in->end = in->at + size;
    return end;
}

static bool read_field(decode_state *self, const step *field, bytes_in *in, const uint8_t **limit)
{
    text_space space;
    pt_value value = read_plain(field, in, &space);
    if (in->failed)
        return false;
    if (field->counts_rest) {
        const uint8_t *end = narrow(in, value.as.natural);
        if (!end)
            return false;
        *limit = *limit ? *limit : end;
    }
    return bind_value(self, field, (datum){.value = scope_copy(self->names, value)});
}

/* Reads a whole layout, then skips any unread bytes that a `counts rest` field covers. */
bool decode_layout(decode_state *self, const layout *steps, bytes_in *in)
{
    const uint8_t *limit = NULL;
    if (!read_steps(self, steps, in, &limit))
        return false;
    if (limit)
        *in = (bytes_in){.at = in->end, .end = limit};
    return true;
}

static bool at_terminator(decode_state *self, const step *field, bytes_in *in)
{
    text_space space;
    bytes_in ahead = *in;
    datum first = {.value = read_plain(field->layout->steps, &ahead, &space)};
    datum wanted = scope_evaluate(self->names, &field->until);
    if (ahead.failed || !datum_equal(&first, &wanted))
        return false;
    *in = ahead;
    return true;
}

static bool read_repeats(decode_state *self, const step *field, bytes_in *in)
{
    uint64_t rounds = UINT64_MAX;
    if (field->times.count && !scope_count(self->names, &field->times, &rounds))
        return false;
    for (; rounds > 0; rounds--) {
        if (field->until.count ? at_terminator(self, field, in)
                               : field->repeated && in->at == in->end)
            break;
        size_t bindings = self->names->count;
        TRACE(self, " {");
        if (!spend_step(self) || !decode_layout(self, field->layout, in))
            return false;
        TRACE(self, " }");
        self->names->count = bindings;
    }
    return true;
}

static bool read_group(decode_state *self, const step *field, bytes_in *in)
{
    if (field->times.count || field->until.count || field->repeated)
        return read_repeats(self, field, in);
    size_t bindings = self->names->count;
    size_t trace_size = self->packet->trace ? self->packet->trace->size : 0;
    if (!decode_layout(self, field->layout, in))
        return false;
    if (!field->layout->has_value)
        return true;
    const binding *found = scope_find(self->names, SYMBOL_VALUE, bindings);
    datum value = found ? found->datum : (datum){0};
    self->names->count = bindings;
    if (self->packet->trace)
        buffer_truncate(self->packet->trace, trace_size);
    return bind_value(self, field, value);
}

static bool read_content(decode_state *self, const step *field, bytes_in *in, const uint8_t **limit)
{
    if (field->kind == STEP_FIELD)
        return read_field(self, field, in, limit);
    size_t *tests_passed = self->tests_passed;
    bool ok = true;
    self->tests_passed = NULL;
    if (field->kind == STEP_GROUP) {
        ok = read_group(self, field, in);
    } else {
        TRACE(self, " [");
        decode_messages(self, *in, true);
        TRACE(self, " ]");
        in->at = in->end;
    }
    self->tests_passed = tests_passed;
    return ok;
}

static bool read_sized(decode_state *self, const step *field, bytes_in *in, const uint8_t **limit)
{
    const uint8_t *start = in->at;
    const uint8_t *end = NULL;
    uint64_t size;
    if (field->optional && in->at == in->end)
        return true;
    if (field->size.count &&
        (!scope_count(self->names, &field->size, &size) || !(end = narrow(in, size))))
        return false;
    if (!read_content(self, field, in, limit))
        return false;
    if (end)
        *in = (bytes_in){.at = in->end, .end = end};
    size_t padding = step_padding(field, (size_t)(in->at - start));
    if (padding > (size_t)(in->end - in->at))
        return false;
    in->at = field->peek ? start : in->at + padding;
    return true;
}

static void copy_record_fields(decode_state *self, const record_def *kind)
{
    decoder *out = self->out;
    if (out->field_count + kind->count > out->field_capacity) {
        out->field_capacity = 2 * (out->field_count + kind->count);
        out->fields = xrealloc(out->fields, out->field_capacity * sizeof *out->fields);
    }
    for (size_t i = 0; i < kind->count; i++) {
        const binding *found = scope_find(self->names, kind->names[i], 0);
        out->fields[out->field_count++] = found ? found->datum : (datum){0};
    }
}

static bool add_effect(decode_state *self, const step *one)
{
    decoder *out = self->out;
    datum value = scope_evaluate(self->names, &one->value);
    /* Copied, because a remembered text may be replaced before the effect is applied. */
    value.value = scope_copy(self->names, value.value);
    if (one->kind == STEP_LET) {
        scope_bind(self->names, one->name, value);
        return true;
    }
    if (value.value.kind == PT_NONE && one->kind != STEP_ABOUT)
        return true;
    if (out->effect_count == MAX_EFFECTS)
        return false;
    const binding *about = scope_find(self->names, SYMBOL_ABOUT, 0);
    if (one->kind == STEP_ABOUT)
        scope_bind(self->names, SYMBOL_ABOUT, (datum){.value = pt_uint(out->effect_count)});
    out->effects[out->effect_count++] =
        (effect){.step = one,
                 .value = value,
                 .about = about ? (ptrdiff_t)about->datum.value.as.integer : -1,
                 .first_field = out->field_count};
    if (one->kind == STEP_UPDATE)
        copy_record_fields(self, &self->names->profile->records[one->index]);
    return true;
}

static bool read_step(decode_state *self, const step *one, bytes_in *in, const uint8_t **limit)
{
    size_t tests = one->kind == STEP_WHEN || one->is.count;
    if (!scope_holds(self->names, &one->only_if)) {
        if (one->kind == STEP_WHEN)
            return false;
        tests = one->kind == STEP_INCLUDE ? one->layout->tests : tests;
    } else if (one->kind == STEP_INCLUDE) {
        return read_steps(self, one->layout, in, limit);
    } else if (one->kind != STEP_WHEN &&
               !(one->kind < STEP_INCLUDE ? read_sized(self, one, in, limit)
                                          : add_effect(self, one))) {
        return false;
    }
    if (self->tests_passed)
        *self->tests_passed += tests;
    return !self->names->overflowed;
}

/* The fast path: most steps are a number with no modifier that affects reading it. */
static bool read_simple_field(decode_state *self, const step *field, bytes_in *in)
{
    datum value = {.value = field->type.read(&field->type, in, NULL), .labels = field->labels};
    if (in->failed)
        return false;
    scope_bind(self->names, field->name, value);
    trace_field(self, field, &value);
    return !self->names->overflowed;
}

static bool read_steps(decode_state *self, const layout *steps, bytes_in *in, const uint8_t **limit)
{
    bool ok = ++self->depth <= MAX_NESTING;
    for (const step *one = steps->steps; ok && one < steps->steps + steps->count; one++) {
        ok = spend_step(self);
        if (ok)
            ok = one->simple ? read_simple_field(self, one, in) : read_step(self, one, in, limit);
    }
    self->depth--;
    return ok;
}
