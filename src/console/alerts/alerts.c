#include "console/alerts/alerts.h"

#include <stdlib.h>
#include <string.h>

#include "app/xalloc.h"
#include "base/text.h"
#include "console/alerts/alert_exec.h"
#include "console/alerts/open_alerts.h"
#include "console/filter/review.h"
#include "mirror/history_messages.h"

enum { CHECK_EVERY_MS = 250, REVIEW_EVERY_MS = 2000, ANNOUNCED_AT_ONCE = 20 };

/* A row that currently matches an alert's condition. */
typedef struct match {
    id_entry entry;
    uint64_t since_ms, seen_ms;
    bool fired;
} match;

typedef struct rule {
    const profile_alert *alert;
    filter *condition; /* NULL if it does not parse */
    pt_error parse_error;
    id_map matches;
    bool reported, warned; /* since the session last started */
} rule;

struct alerts {
    const target *where;
    rule *rules;
    size_t count;
    alert_exec programs;
    bool muted;
    bool may_have_marks; /* from rules that a reload has removed */
    uint64_t incarnation, checked_ms, reviewed_ms;
};

/* Forgets the rows that did not match at `now_ms`. */
static void forget_matches(rule *one, uint64_t now_ms)
{
    for (match *found = id_map_first(&one->matches), *next; found; found = next) {
        next = id_map_next(found);
        if (found->seen_ms != now_ms) {
            id_map_remove(&one->matches, &found->entry);
            free(found);
        }
    }
}

static void free_rules(rule *rules, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        forget_matches(&rules[i], UINT64_MAX);
        filter_free(rules[i].condition);
    }
    free(rules);
}

/* Moves the rule for the same section out of `old`, or else makes one. */
static rule take_rule(rule *old, size_t count, const profile_alert *alert)
{
    rule taken = {.alert = alert};
    for (size_t i = 0; i < count; i++) {
        if (old[i].alert && ini_same_section(old[i].alert->section, alert->section)) {
            taken = old[i];
            taken.alert = alert;
            old[i] = (rule){0};
            return taken;
        }
    }
    taken.condition = filter_parse((row_kind)alert->rows, alert->when, &taken.parse_error);
    return taken;
}

void alerts_reload(alerts *self)
{
    const profile *settings = self->where->settings;
    rule *rules = xcalloc(settings->alert_count + 1, sizeof *rules);
    for (size_t i = 0; i < settings->alert_count; i++)
        rules[i] = take_rule(self->rules, self->count, &settings->alerts[i]);
    self->may_have_marks |= self->count > 0;
    free_rules(self->rules, self->count);
    self->rules = rules;
    self->count = settings->alert_count;
}

alerts *alerts_create(const target *where)
{
    alerts *self = xcalloc(1, sizeof *self);
    self->where = where;
    alerts_reload(self);
    return self;
}

void alerts_destroy(alerts *self)
{
    free_rules(self->rules, self->count);
    alert_exec_free(&self->programs);
    free(self);
}

/* An event's text is shown and saved even while addresses are hidden, so it must not quote a
 * condition that may contain one. */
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

static void announce(alerts *self, const profile_alert *alert, session_mirror *mirror,
                     cell_source at)
{
    at.hide_addresses = self->where->settings->hide_addresses;
    const mirror_record *record = alert->rows == ROWS_RECORDS ? at.row : NULL;
    pt_id id = ((const id_entry *)at.row)->id;
    buffer text = {0};
    open_alert_subject(mirror, (open_alert){.peer = record ? NULL : at.row, .record = record},
                       &text);
    alert_note(mirror, record ? record->owner : id, "%s: %s has had %s for %s", alert->name,
               buffer_text(&text), may_name_address(alert->when) ? "its condition" : alert->when,
               alert->span);
    buffer_free(&text);
    if (alert->run && !self->muted)
        alert_exec_start(&self->programs, alert, self->where->name, mirror, &at);
}

/* Returns the number of rows for which the alert has just fired. */
static size_t evaluate(alerts *self, rule *one, session_mirror *mirror, uint64_t now_ms)
{
    const profile_alert *alert = one->alert;
    cell_source at = {.session = mirror};
    size_t fired = 0;
    at.row = id_map_first(alert->rows == ROWS_PEERS ? &mirror->peers : &mirror->records);
    for (; at.row; at.row = id_map_next(at.row)) {
        if (!one->condition || !filter_matches(one->condition, &at))
            continue;
        pt_id id = ((const id_entry *)at.row)->id;
        match *found = id_map_find(&one->matches, id);
        if (!found) {
            found = xcheck(id_map_create(&one->matches, id, sizeof *found));
            found->since_ms = now_ms;
        }
        found->seen_ms = now_ms;
        if (found->fired || now_ms - found->since_ms < alert->seconds * 1000)
            continue;
        found->fired = true;
        if (++fired <= ANNOUNCED_AT_ONCE)
            announce(self, alert, mirror, at);
    }
    forget_matches(one, now_ms);
    if (fired > ANNOUNCED_AT_ONCE)
        alert_note(mirror, 0, "%s: and %zu more at the same moment", alert->name,
                   fired - ANNOUNCED_AT_ONCE);
    return fired;
}

/* Reports, once each, mistakes in `when` and `for`, and a condition that cannot match here. For
 * peers, that waits until there is one, because only a peer shows which details exist. */
static void review(rule *one, session_mirror *mirror)
{
    const profile_alert *alert = one->alert;
    pt_error finding;
    if (!one->reported && !one->condition)
        alert_note(mirror, 0, "%s: check its \"when\": %s", alert->name,
                   may_name_address(alert->when) ? "it cannot be read" : one->parse_error.text);
    if (!one->reported && alert->span_warning)
        alert_note(mirror, 0, "%s: its \"for\" is read as minutes: %s", alert->name,
                   alert->span_warning);
    one->reported = true;
    if (one->warned ||
        (filter_needs_records(one->condition) && !(mirror->synced & TABLE_BIT(TABLE_TYPES))))
        return;
    filter_verdict verdict = filter_first_finding(one->condition, mirror, &finding);
    one->warned =
        verdict == FILTER_IMPOSSIBLE ||
        (verdict == FILTER_DOUBTFUL && (alert->rows != ROWS_PEERS || id_map_first(&mirror->peers)));
    if (one->warned)
        alert_note(mirror, 0, "%s: check its \"when\": %s", alert->name,
                   may_name_address(alert->when) ? "a part of it cannot match" : finding.text);
}

static void mark(const alerts *self, session_mirror *mirror, row_kind kind, pt_id id, bool alerted)
{
    bool firing = false;
    for (const rule *one = self->rules; !firing && one < self->rules + self->count; one++) {
        const match *found = one->alert->rows == (int)kind ? id_map_find(&one->matches, id) : NULL;
        firing = found && found->fired;
    }
    if (firing != alerted)
        mirror_mark(mirror, kind == ROWS_PEERS ? TABLE_PEERS : TABLE_RECORDS, id, firing);
}

size_t alerts_firing(const alerts *self)
{
    size_t count = 0;
    for (const rule *one = self->rules; one < self->rules + self->count; one++)
        for (const match *found = id_map_first(&one->matches); found; found = id_map_next(found))
            count += found->fired;
    return count;
}

void alerts_mute(alerts *self, bool muted)
{
    self->muted = muted;
}

bool alerts_update(alerts *self, session_mirror *mirror, bool live, uint64_t now_ms)
{
    bool rings = false;
    if (now_ms - self->checked_ms < CHECK_EVERY_MS)
        return false;
    self->checked_ms = now_ms;
    bool reviews = live && now_ms - self->reviewed_ms >= REVIEW_EVERY_MS;
    alert_exec_reap(&self->programs, mirror);
    if (self->count == 0 && !self->may_have_marks)
        return false;
    for (rule *one = self->rules; one < self->rules + self->count; one++) {
        admin_table needed = one->alert->rows == ROWS_PEERS ? TABLE_PEERS : TABLE_RECORDS;
        if (self->incarnation != mirror->incarnation) {
            forget_matches(one, UINT64_MAX);
            one->reported = one->warned = false;
        }
        if (reviews && mirror->synced & TABLE_BIT(needed)) {
            review(one, mirror);
            self->reviewed_ms = now_ms;
        }
        if (live && mirror->synced & TABLE_BIT(needed))
            rings |= evaluate(self, one, mirror, now_ms) > 0 && one->alert->bell;
        else
            for (match *found = id_map_first(&one->matches); found; found = id_map_next(found))
                found->since_ms = now_ms;
    }
    self->incarnation = mirror->incarnation;
    for (mirror_peer *peer = id_map_first(&mirror->peers); live && peer; peer = id_map_next(peer))
        mark(self, mirror, ROWS_PEERS, peer->entry.id, peer->alerted);
    for (mirror_record *one = id_map_first(&mirror->records); live && one; one = id_map_next(one))
        mark(self, mirror, ROWS_RECORDS, one->entry.id, one->alerted);
    self->may_have_marks &= !live;
    return rings && !self->muted;
}
