#include "game/lang/decode.h"

#include <stdlib.h>
#include <string.h>

#include "app/xalloc.h"
#include "base/words.h"

enum { MAX_EFFECTS = 8192, BASE_STEPS = 4096, STEPS_PER_BYTE = 64, MAX_TRACE = 65536 };

typedef struct reading {
    decoder *out;
    scope *names;
    const packet_in *packet;
    size_t budget, guard_budget;
    int depth;
    bool guarding;
    const layout *message; /* the one being tried */
    size_t *tests_passed;  /* of that message; NULL inside a group, whose tests do not identify */
    decode_result worst;
} reading;

/* Where to go back to when a layout turns out not to fit. */
typedef struct mark {
    size_t bindings, text, effects, fields, trace;
    decode_result worst;
} mark;

static bool read_steps(reading *self, const layout *steps, bytes_in *in, const uint8_t **limit);
static void read_messages(reading *self, bytes_in in, bool several);

static bool spend(reading *self)
{
    if (self->budget == 0)
        return false;
    self->budget--;
    return true;
}

static mark mark_of(const reading *self)
{
    const buffer *trace = self->packet->trace;
    return (mark){self->names->count,     self->names->text_used,  self->out->effect_count,
                  self->out->field_count, trace ? trace->size : 0, self->worst};
}

static void go_back(reading *self, const mark *to)
{
    self->names->count = to->bindings;
    self->names->text_used = to->text;
    self->names->overflowed = false;
    self->out->effect_count = to->effects;
    self->out->field_count = to->fields;
    self->worst = self->worst == PACKET_IMITATION ? PACKET_IMITATION : to->worst;
    if (self->packet->trace)
        buffer_truncate(self->packet->trace, to->trace);
}

#define TRACE(self, ...)                                                                           \
    do {                                                                                           \
        if ((self)->packet->trace && (self)->packet->trace->size < MAX_TRACE)                      \
            buffer_printf((self)->packet->trace, __VA_ARGS__);                                     \
    } while (0)

static inline void trace_field(const reading *self, const step *field, const datum *value)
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

static bool take_value(reading *self, const step *field, datum value)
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
    pt_value value = field_type_read(field->type, in, space);
    return field->mask ? pt_uint((value.as.natural & field->mask) >> mask_shift(field->mask))
                       : value;
}

/* Shortens `in` to `size` bytes, and gives the end that it had. */
static const uint8_t *narrow(bytes_in *in, uint64_t size)
{
    const uint8_t *end = in->end;
    if (size > (size_t)(in->end - in->at))
        return NULL;
    in->end = in->at + size;
    return end;
}

static bool read_field(reading *self, const step *field, bytes_in *in, const uint8_t **limit)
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
    return take_value(self, field, (datum){.value = scope_keep(self->names, value)});
}

/* A layout as a whole: what `counts rest` bounded is passed over at its end. */
static bool read_layout(reading *self, const layout *steps, bytes_in *in)
{
    const uint8_t *limit = NULL;
    if (!read_steps(self, steps, in, &limit))
        return false;
    if (limit)
        *in = (bytes_in){.at = in->end, .end = limit};
    return true;
}

static bool at_terminator(reading *self, const step *field, bytes_in *in)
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

static bool read_rounds(reading *self, const step *field, bytes_in *in)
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
        if (!spend(self) || !read_layout(self, field->layout, in))
            return false;
        TRACE(self, " }");
        self->names->count = bindings;
    }
    return true;
}

static bool read_group(reading *self, const step *field, bytes_in *in)
{
    if (field->times.count || field->until.count || field->repeated)
        return read_rounds(self, field, in);
    mark before = mark_of(self);
    if (!read_layout(self, field->layout, in))
        return false;
    if (!field->layout->has_value)
        return true;
    const binding *found = scope_find(self->names, SYMBOL_VALUE, before.bindings);
    datum value = found ? found->is : (datum){0};
    self->names->count = before.bindings;
    if (self->packet->trace)
        buffer_truncate(self->packet->trace, before.trace);
    return take_value(self, field, value);
}

static bool read_content(reading *self, const step *field, bytes_in *in, const uint8_t **limit)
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
        read_messages(self, *in, true);
        TRACE(self, " ]");
        in->at = in->end;
    }
    self->tests_passed = tests_passed;
    return ok;
}

static bool read_part(reading *self, const step *field, bytes_in *in, const uint8_t **limit)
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
    size_t padding =
        field->pad ? (field->pad - (size_t)(in->at - start) % field->pad) % field->pad : 0;
    if (padding > (size_t)(in->end - in->at))
        return false;
    in->at = field->peek ? start : in->at + padding;
    return true;
}

static void copy_record_fields(reading *self, const record_def *kind)
{
    decoder *out = self->out;
    if (out->field_count + kind->count > out->field_capacity) {
        out->field_capacity = 2 * (out->field_count + kind->count);
        out->fields = xcheck(realloc(out->fields, out->field_capacity * sizeof *out->fields));
    }
    for (size_t i = 0; i < kind->count; i++) {
        const binding *found = scope_find(self->names, kind->names[i], 0);
        out->fields[out->field_count++] = found ? found->is : (datum){0};
    }
}

static bool note_effect(reading *self, const step *meaning)
{
    decoder *out = self->out;
    datum value = scope_evaluate(self->names, &meaning->value);
    /* Remembered text can be replaced before the effect is carried out. */
    value.value = scope_keep(self->names, value.value);
    if (meaning->kind == STEP_LET) {
        scope_bind(self->names, meaning->name, value);
        return true;
    }
    if (value.value.kind == PT_NONE && meaning->kind != STEP_ABOUT)
        return true;
    if (out->effect_count == MAX_EFFECTS)
        return false;
    const binding *about = scope_find(self->names, SYMBOL_ABOUT, 0);
    if (meaning->kind == STEP_ABOUT)
        scope_bind(self->names, SYMBOL_ABOUT, (datum){.value = pt_uint(out->effect_count)});
    out->effects[out->effect_count++] = (effect){
        meaning, value, about ? (ptrdiff_t)about->is.value.as.integer : -1, out->field_count};
    if (meaning->kind == STEP_UPDATE)
        copy_record_fields(self, &self->names->profile->records[meaning->index]);
    return true;
}

static bool read_step(reading *self, const step *one, bytes_in *in, const uint8_t **limit)
{
    size_t tests = one->kind == STEP_WHEN || one->is.count;
    if (!scope_holds(self->names, &one->only_if)) {
        if (one->kind == STEP_WHEN)
            return false;
        tests = one->kind == STEP_INCLUDE ? one->layout->tests : tests;
    } else if (one->kind == STEP_INCLUDE) {
        return read_steps(self, one->layout, in, limit);
    } else if (one->kind != STEP_WHEN &&
               !(one->kind < STEP_INCLUDE ? read_part(self, one, in, limit)
                                          : note_effect(self, one))) {
        return false;
    }
    if (self->tests_passed)
        *self->tests_passed += tests;
    return !self->names->overflowed;
}

/* Most steps are a number with no clause that bears on reading it; this is all that they need. */
static bool read_simple_field(reading *self, const step *field, bytes_in *in)
{
    datum value = {field_type_read(field->type, in, NULL), field->labels};
    if (in->failed)
        return false;
    scope_bind(self->names, field->name, value);
    trace_field(self, field, &value);
    return !self->names->overflowed;
}

static bool read_steps(reading *self, const layout *steps, bytes_in *in, const uint8_t **limit)
{
    bool ok = ++self->depth <= MAX_NESTING;
    for (const step *one = steps->steps; ok && one < steps->steps + steps->count; one++)
        ok = spend(self) &&
             (one->simple ? read_simple_field(self, one, in) : read_step(self, one, in, limit));
    self->depth--;
    return ok;
}

/* With `keep` false, or if the layout does not fit, it leaves no trace but the verdict. */
static decode_result try_layout(reading *self, const layout *message, bytes_in *in, bool keep)
{
    const layout *outer = self->message;
    mark before = mark_of(self);
    bytes_in attempt = *in;
    size_t passed = 0;
    self->message = message;
    self->tests_passed = &passed;
    TRACE(self, " %s:", message->name);
    bool fits = read_layout(self, message, &attempt);
    self->message = outer;
    self->tests_passed = NULL;
    if (!fits || !keep) {
        go_back(self, &before);
        return fits                                 ? PACKET_KNOWN
               : passed && passed == message->tests ? PACKET_BROKEN
                                                    : PACKET_UNKNOWN;
    }
    if (message->confirms && self->packet->confirms)
        self->packet->confirms(self->packet->user, message, self->packet->from, self->out);
    self->names->count = before.bindings;
    *in = attempt;
    return PACKET_KNOWN;
}

/* The guard has fuel of its own, and a packet that uses that up is not given the benefit. */
static const layout *find_imitated(reading *self, bytes_in in)
{
    const game_profile *profile = self->names->profile;
    const layout *found = NULL;
    size_t budget = self->budget;
    int depth = self->depth;
    if (self->packet->from != FROM_PLAYER || self->guarding)
        return NULL;
    self->guarding = true;
    self->budget = self->guard_budget;
    self->depth = 0;
    for (const layout *own = profile->packets;
         !found && own < profile->packets + profile->packet_count; own++)
        if (own->from == FROM_GATEWAY &&
            (try_layout(self, own, &in, false) != PACKET_UNKNOWN || self->budget == 0))
            found = own;
    self->guard_budget = self->budget;
    self->budget = budget;
    self->depth = depth;
    self->guarding = false;
    return found;
}

/* Past a message that we cannot read, the server may find the next one at any byte. */
static void guard_the_rest(reading *self, bytes_in in)
{
    for (; self->packet->from == FROM_PLAYER && self->worst != PACKET_IMITATION && in.at < in.end;
         in.at++) {
        const layout *imitated = find_imitated(self, in);
        if (!imitated)
            continue;
        self->worst = PACKET_IMITATION;
        self->out->first = imitated;
        TRACE(self, " (imitated %s at byte %td)", imitated->name, in.at - self->packet->data);
    }
}

static decode_result read_message(reading *self, bytes_in *in)
{
    const game_profile *profile = self->names->profile;
    const layout *suspect = find_imitated(self, *in);
    decode_result result = suspect ? PACKET_IMITATION : PACKET_UNKNOWN;
    for (size_t i = 0;
         i < profile->packet_count && result != PACKET_KNOWN && result != PACKET_IMITATION; i++) {
        const layout *message = &profile->packets[i];
        if (!(message->from & self->packet->from) ||
            !channel_in(&message->channels, self->packet->channel) ||
            (message->inside && message->inside != self->message))
            continue;
        decode_result tried = try_layout(self, message, in, true);
        if (tried == PACKET_KNOWN || (tried == PACKET_BROKEN && !suspect)) {
            result = tried;
            suspect = message;
        }
    }
    if (result == PACKET_IMITATION || (!self->message && !self->out->first))
        self->out->first = self->worst == PACKET_IMITATION ? self->out->first : suspect;
    if (result != PACKET_KNOWN)
        TRACE(self, " (%s%s%s at byte %td)", decode_result_name(result), suspect ? " " : "",
              suspect ? suspect->name : "", in->at - self->packet->data);
    return result;
}

static void remember_from(const reading *self, size_t first)
{
    for (size_t i = first; i < self->out->effect_count; i++) {
        const effect *one = &self->out->effects[i];
        if (one->step->kind != STEP_REMEMBER || one->about >= 0)
            continue;
        memory_store(self->names->profile, self->packet->memory, one->step->name, &one->value);
    }
}

static void read_messages(reading *self, bytes_in in, bool several)
{
    for (bool more = !several || in.at < in.end; more;) {
        const uint8_t *start = in.at;
        size_t effects = self->out->effect_count;
        decode_result result = read_message(self, &in);
        self->worst = MAX(self->worst, result);
        if (!self->message)
            remember_from(self, effects);
        more = several && result == PACKET_KNOWN && in.at > start && in.at < in.end;
        if (several && !more)
            guard_the_rest(self, in);
        if (result == PACKET_KNOWN && !more && in.at < in.end)
            TRACE(self, " (%td bytes more)", in.end - in.at);
    }
}

decode_result decode(decoder *self, const packet_in *packet)
{
    static const uint8_t nothing[1];
    const game_profile *profile = self->names->profile;
    const uint8_t *data = packet->size ? packet->data : nothing;
    packet_in whole = *packet;
    whole.data = data;
    reading run = {.out = self,
                   .names = self->names,
                   .packet = &whole,
                   .budget = BASE_STEPS + STEPS_PER_BYTE * packet->size};
    run.guard_budget = BASE_STEPS + (STEPS_PER_BYTE + 4 * profile->packet_count) * packet->size;
    scope_reset(self->names, packet->memory, NULL);
    self->first = NULL;
    self->effect_count = self->field_count = 0;
    read_messages(&run, (bytes_in){.at = data, .end = data + packet->size},
                  packet->size && channel_in(&profile->back_to_back, packet->channel));
    if (run.worst == PACKET_IMITATION)
        self->effect_count = 0;
    return run.budget == 0 ? MAX(run.worst, PACKET_BROKEN) : run.worst;
}

void decoder_note_confirmation(decoder *self, const step *confirm, pt_id call)
{
    if (self->effect_count < MAX_EFFECTS)
        self->effects[self->effect_count++] = (effect){confirm, {.value = pt_uint(call)}, -1, 0};
}

decoder decoder_open(const game_profile *profile)
{
    return (decoder){.names = scope_create(profile),
                     .effects = xcheck(malloc(MAX_EFFECTS * sizeof(effect)))};
}

void decoder_close(decoder *self)
{
    free(self->names);
    free(self->effects);
    free(self->fields);
}

const char *decode_result_name(decode_result result)
{
    static const char *const names[] = {"known", "unknown", "broken", "imitated"};
    return names[result];
}
