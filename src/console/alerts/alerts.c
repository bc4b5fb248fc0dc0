#include "console/alerts/alerts.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "app/xalloc.h"
#include "base/text.h"
#include "console/alerts/alert_exec.h"
#include "console/filter/review.h"
#include "console/text/format.h"

enum { CHECK_EVERY_MS = 250, REVIEW_EVERY_MS = 2000, ANNOUNCED_AT_ONCE = 20 };

/* A row for which a condition holds. */
typedef struct spell {
    id_entry entry;
    uint64_t since_ms, seen_ms;
    bool fired;
} spell;

typedef struct watch {
    const profile_alert *alert;
    filter *condition; /* NULL if it cannot be read */
    pt_error mistake;  /* why not */
    id_map spells;
    bool reported, doubted; /* in this run of the session */
} watch;

struct alerts {
    const target *where;
    watch *watches;
    size_t count;
    alert_exec programs;
    bool hushed;
    uint64_t incarnation, checked_ms, reviewed_ms;
};

alerts *alerts_create(const target *where)
{
    alerts *self = xcheck(calloc(1, sizeof *self));
    self->where = where;
    for (size_t i = 0; i < where->settings->alert_count; i++) {
        const profile_alert *alert = &where->settings->alerts[i];
        watch *added = PUSH(self->watches, self->count);
        *added = (watch){.alert = alert};
        added->condition = filter_parse((row_kind)alert->rows, alert->when, &added->mistake);
    }
    return self;
}

/* Forgets those that were not seen at `now_ms`. */
static void end_spells(watch *one, uint64_t now_ms)
{
    for (spell *held = id_map_first(&one->spells), *next; held; held = next) {
        next = id_map_next(held);
        if (held->seen_ms != now_ms) {
            id_map_remove(&one->spells, &held->entry);
            free(held);
        }
    }
}

void alerts_destroy(alerts *self)
{
    for (size_t i = 0; i < self->count; i++) {
        end_spells(&self->watches[i], UINT64_MAX);
        filter_free(self->watches[i].condition);
    }
    alert_exec_free(&self->programs);
    free(self->watches);
    free(self);
}

/* An event's text is shown and saved even while addresses are hidden. */
static bool may_name_address(const char *condition)
{
    for (const char *at = condition; *at; at++) {
        size_t digits = *at == '.' ? strspn(at + 1, "0123456789") : 0;
        if (*at == ':' || (digits && at[digits + 1] == '.') ||
            ascii_ncasecmp(at, "address", 7) == 0)
            return true;
    }
    return false;
}

static void note(session_mirror *mirror, const profile_alert *alert, const char *lead,
                 const char *detail)
{
    char *text = xcheck(text_format("%s: %s: %s", alert->name, lead, detail));
    mirror_note(mirror, "alert", 0, text);
    free(text);
}

static void announce(alerts *self, const profile_alert *alert, session_mirror *mirror,
                     cell_source at)
{
    at.hide_addresses = self->where->settings->hide_addresses;
    const mirror_record *record = alert->rows == ROWS_RECORDS ? at.row : NULL;
    pt_id id = ((const id_entry *)at.row)->id;
    buffer text = {0};
    buffer_printf(&text, "%s: ", alert->name);
    if (record)
        buffer_printf(&text, "%s %" PRIu64, record->type->name, id);
    else
        format_peer(&text, mirror, id);
    buffer_printf(&text, " has had %s for %s",
                  may_name_address(alert->when) ? "its condition" : alert->when, alert->span);
    mirror_note(mirror, "alert", record ? record->owner : id, buffer_text(&text));
    buffer_free(&text);
    if (alert->run && !self->hushed)
        alert_exec_start(&self->programs, alert, self->where->name, mirror, &at);
}

static spell *continue_spell(watch *one, pt_id id, uint64_t now_ms)
{
    spell *held = id_map_find(&one->spells, id);
    if (!held) {
        held = xcheck(malloc(sizeof *held));
        *held = (spell){.entry.id = id, .since_ms = now_ms};
        if (!id_map_add(&one->spells, &held->entry))
            out_of_memory();
    }
    held->seen_ms = now_ms;
    return held;
}

/* Returns how many rows it has newly fired for. */
static size_t check(alerts *self, watch *one, session_mirror *mirror, uint64_t now_ms)
{
    const profile_alert *alert = one->alert;
    cell_source at = {.session = mirror};
    size_t fired = 0;
    at.row = id_map_first(alert->rows == ROWS_PEERS ? &mirror->peers : &mirror->records);
    for (; at.row; at.row = id_map_next(at.row)) {
        if (!one->condition || !filter_matches(one->condition, &at))
            continue;
        spell *held = continue_spell(one, ((const id_entry *)at.row)->id, now_ms);
        if (held->fired || now_ms - held->since_ms < alert->seconds * 1000)
            continue;
        held->fired = true;
        if (++fired <= ANNOUNCED_AT_ONCE)
            announce(self, alert, mirror, at);
    }
    end_spells(one, now_ms);
    if (fired > ANNOUNCED_AT_ONCE) {
        char *text = xcheck(text_format("%s: and %zu more at the same moment", alert->name,
                                        fired - ANNOUNCED_AT_ONCE));
        mirror_note(mirror, "alert", 0, text);
        free(text);
    }
    return fired;
}

/* Tells, once, of the mistakes in the alert's own lines. */
static void report_mistakes(watch *one, session_mirror *mirror)
{
    const profile_alert *alert = one->alert;
    if (one->reported)
        return;
    one->reported = true;
    if (!one->condition)
        note(mirror, alert, "check its \"when\"",
             may_name_address(alert->when) ? "it cannot be read" : one->mistake.text);
    if (alert->span_doubt)
        note(mirror, alert, "its \"for\" is read as minutes", alert->span_doubt);
}

/* Tells, once, of a condition that cannot match here. Only peers can show which details there are.
 */
static void review(watch *one, session_mirror *mirror)
{
    const profile_alert *alert = one->alert;
    words findings = {0};
    if (one->doubted ||
        (filter_needs_records(one->condition) && !(mirror->synced & TABLE_BIT(TABLE_TYPES))))
        return;
    filter_verdict verdict = filter_review(one->condition, mirror, &findings);
    one->doubted =
        verdict == FILTER_IMPOSSIBLE ||
        (verdict == FILTER_DOUBTFUL && (alert->rows != ROWS_PEERS || id_map_first(&mirror->peers)));
    if (one->doubted)
        note(mirror, alert, "check its \"when\"",
             may_name_address(alert->when) ? "a part of it cannot match" : findings.items[0]);
    words_free(&findings);
}

static bool is_firing(const alerts *self, row_kind kind, pt_id id)
{
    for (const watch *one = self->watches; one < self->watches + self->count; one++) {
        const spell *held = one->alert->rows == (int)kind ? id_map_find(&one->spells, id) : NULL;
        if (held && held->fired)
            return true;
    }
    return false;
}

static void mark(const alerts *self, session_mirror *mirror, row_kind kind, pt_id id, bool alerted)
{
    if (is_firing(self, kind, id) != alerted)
        mirror_mark(mirror, kind == ROWS_PEERS ? TABLE_PEERS : TABLE_RECORDS, id, !alerted);
}

size_t alerts_firing(const alerts *self)
{
    size_t count = 0;
    for (const watch *one = self->watches; one < self->watches + self->count; one++)
        for (const spell *held = id_map_first(&one->spells); held; held = id_map_next(held))
            count += held->fired;
    return count;
}

void alerts_hush(alerts *self, bool hushed)
{
    self->hushed = hushed;
}

bool alerts_update(alerts *self, session_mirror *mirror, bool live, uint64_t now_ms)
{
    bool rings = false;
    if (self->count == 0 || now_ms - self->checked_ms < CHECK_EVERY_MS)
        return false;
    self->checked_ms = now_ms;
    bool reviews = live && now_ms - self->reviewed_ms >= REVIEW_EVERY_MS;
    alert_exec_reap(&self->programs, mirror);
    for (watch *one = self->watches; one < self->watches + self->count; one++) {
        admin_table needed = one->alert->rows == ROWS_PEERS ? TABLE_PEERS : TABLE_RECORDS;
        if (self->incarnation != mirror->incarnation) {
            end_spells(one, UINT64_MAX);
            one->reported = one->doubted = false;
        }
        if (reviews && mirror->synced & TABLE_BIT(needed)) {
            report_mistakes(one, mirror);
            review(one, mirror);
            self->reviewed_ms = now_ms;
        }
        if (live && mirror->synced & TABLE_BIT(needed))
            rings |= check(self, one, mirror, now_ms) > 0 && one->alert->bell;
        else
            for (spell *held = id_map_first(&one->spells); held; held = id_map_next(held))
                held->since_ms = now_ms;
    }
    self->incarnation = mirror->incarnation;
    for (mirror_peer *peer = id_map_first(&mirror->peers); live && peer; peer = id_map_next(peer))
        mark(self, mirror, ROWS_PEERS, peer->entry.id, peer->alerted);
    for (mirror_record *one = id_map_first(&mirror->records); live && one; one = id_map_next(one))
        mark(self, mirror, ROWS_RECORDS, one->entry.id, one->alerted);
    return rings && !self->hushed;
}
