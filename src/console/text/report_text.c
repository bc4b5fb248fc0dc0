#include "console/text/report_text.h"

#include <stdlib.h>
#include <string.h>

#include "app/xalloc.h"
#include "base/parse.h"
#include "base/util.h"
#include "console/text/time_spec.h"
#include "os/clock.h"

/* A number has the fewest digits that tell it from every other. */
static void append_value(buffer *out, const json_t *value)
{
    char *text = NULL;
    for (int digits = 15; digits <= 17; digits++) {
        free(text);
        text = xcheck(json_dumps(value, JSON_ENCODE_ANY | JSON_REAL_PRECISION((size_t)digits)));
        json_t *read_back = json_loads(text, JSON_DECODE_ANY, NULL);
        bool exact = json_equal(read_back, value);
        json_decref(read_back);
        if (exact)
            break;
    }
    buffer_puts(out, text);
    free(text);
}

void report_append_member(buffer *out, const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    if (!value || json_is_null(value))
        buffer_puts(out, "-");
    else if (json_is_string(value))
        buffer_puts(out, json_string_value(value));
    else
        append_value(out, value);
}

/* Text is quoted where its ends could not be seen otherwise. */
static void append_side(buffer *out, const json_t *difference, const char *key)
{
    const char *text = json_string_value(json_object_get(difference, key));
    bool quoted = text && (!*text || *text == ' ' || text[strlen(text) - 1] == ' ');
    buffer_puts(out, quoted ? "\"" : "");
    report_append_member(out, difference, key);
    buffer_puts(out, quoted ? "\"" : "");
}

size_t report_row_count(const json_t *report)
{
    return json_array_size(json_object_get(report, "differences")) +
           json_array_size(json_object_get(report, "one_sided"));
}

void report_row_free(report_row *row)
{
    buffer_free(&row->record);
    buffer_free(&row->field);
    buffer_free(&row->server);
    buffer_free(&row->player);
}

void report_row_read(const json_t *report, size_t index, bool hide_addresses, report_row *out)
{
    const json_t *differences = json_object_get(report, "differences");
    size_t count = json_array_size(differences);
    const json_t *item = index < count
                             ? json_array_get(differences, index)
                             : json_array_get(json_object_get(report, "one_sided"), index - count);
    const char *type = member_text(item, "type");
    report_row_free(out);
    buffer_printf(&out->record, "%s ", *type ? type : "record");
    report_append_member(&out->record, item, "record");
    if (index >= count) {
        bool on_server = strcmp(member_text(item, "only"), "here") == 0;
        out->sign = on_server ? '<' : '>';
        buffer_puts(&out->server, on_server ? "has this record" : "had withdrawn it");
        buffer_puts(&out->player, on_server ? "does not have it" : "last reported having it");
        return;
    }
    out->sign = '|';
    report_append_member(&out->field, item, "field");
    if (hide_addresses && name_equal(buffer_text(&out->field), "address")) {
        buffer_puts(&out->server, "hidden");
        buffer_puts(&out->player, "hidden");
        return;
    }
    append_side(&out->server, item, "here");
    append_side(&out->player, item, "there");
}

int64_t report_time_ms(const json_t *report)
{
    typed_time time;
    if (!typed_time_parse(member_text(report, "time"), &time) || !time.has_date)
        return 0;
    return (os_utc_seconds(time.parts) - time.offset) * 1000 + MAX(time.ms, 0);
}

void report_append_peer(buffer *out, const json_t *report)
{
    const json_t *trigger = json_object_get(report, "trigger");
    const char *name = member_text(trigger, "name");
    buffer_printf(out, "%s%s", name, *name ? " (id " : "peer ");
    report_append_member(out, trigger, "peer");
    buffer_puts(out, *name ? ")" : "");
}

void report_append_caveat(buffer *out, const json_t *report)
{
    const char *why = member_text(report, "why_partial");
    if (json_is_true(json_object_get(report, "partial")))
        buffer_printf(out, "PARTIAL: more may differ%s%s.", *why ? ", because " : "", why);
    else if (report_row_count(report) == 0)
        buffer_puts(out, "No field differed when the values were compared: an update had "
                         "overwritten the difference.");
}

/* ---- From an event ---- */

static const char *last_occurrence(const char *text, const char *wanted)
{
    const char *last = NULL;
    for (const char *at = strstr(text, wanted); at; at = strstr(at + 1, wanted))
        last = at;
    return last;
}

/* Reads "Mika diverged on Enemy 31". NULL if the words occur twice, as they may in a name. */
static json_t *trigger_of(const mirror_event *event)
{
    static const char words[] = " diverged on ";
    const char *found = strstr(event->text, words);
    if (!found || found != last_occurrence(event->text, words))
        return NULL;
    const char *type = found + strlen(words);
    size_t size = strcspn(type, " ");
    return json_pack("{s:I, s:s%, s:s%, s:I}", "peer", (json_int_t)event->peer, "name", event->text,
                     (size_t)(found - event->text), "type", type, size, "record",
                     (json_int_t)strtoll(type + size, NULL, 10));
}

/* Reads a detail such as 32.hp = "20 here, 17 there". NULL if it was cut, or is ambiguous. */
static json_t *difference_of(const pt_pair *detail, const json_t *trigger)
{
    static const char middle[] = " here, ", end[] = " there";
    const char *text = detail->value.kind == PT_TEXT ? detail->value.as.text : "";
    const char *split = strstr(text, middle), *last = last_occurrence(text, end);
    const char *dot = strchr(detail->name, '.');
    if (!split || split != last_occurrence(text, middle) || !last || last[strlen(end)] ||
        last < split + strlen(middle))
        return NULL;
    const char *theirs = split + strlen(middle);
    return json_pack(
        "{s:I, s:s, s:s, s:s%, s:s%}", "record",
        dot ? (json_int_t)strtoll(detail->name, NULL, 10) : member_number(trigger, "record"),
        "type", dot ? "" : member_text(trigger, "type"), "field", dot ? dot + 1 : detail->name,
        "here", text, (size_t)(split - text), "there", theirs, (size_t)(last - theirs));
}

json_t *report_of_event(const mirror_event *event)
{
    json_t *trigger = trigger_of(event), *differences = xcheck(json_array());
    for (size_t i = 0; trigger && i < event->details.count; i++)
        json_array_append_new(differences, difference_of(&event->details.items[i], trigger));
    size_t count = json_array_size(differences);
    if (count == 0) {
        json_decref(trigger);
        json_decref(differences);
        return NULL;
    }
    bool partial = strstr(event->text, " (partial: ") || count < event->details.count;
    return xcheck(json_pack("{s:o, s:o, s:b}", "trigger", trigger, "differences", differences,
                            "partial", partial));
}
