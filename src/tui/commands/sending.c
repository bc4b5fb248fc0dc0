#include "tui/commands/sending.h"

#include <string.h>

#include "tui/commands/checks.h"
#include "tui/state/display.h"

void report_not_sent(dashboard *self, const char *why)
{
    dashboard_message(self, TONE_BAD, "Not sent: %s",
                      display_concealed(self, &self->target, why).text);
}

void commands_send(dashboard *self, const admin_command *wanted, const char *label)
{
    pt_error error;
    /* The profile may have become read-only while a dialog was open. */
    uint64_t number = check_writable(self, &error) ? client_run(self->client, wanted, &error) : 0;
    if (!number) {
        report_not_sent(self, error.text);
        return;
    }
    sent_command *sent = &self->sent[self->sent_count++ % COMMANDS_REMEMBERED];
    sent->number = number;
    const char *when = self->past ? ", in the present" : "";
    size_t size = text_copy(sent->label, sizeof sent->label - strlen(when), label);
    text_copy(sent->label + size, sizeof sent->label - size, when);
    dashboard_message(self, TONE_WARNING, "%s: waiting for the session...", sent->label);
}

void commands_on_report(void *user, const client_report *report)
{
    dashboard *self = user;
    const char *label = "an earlier command";
    if (alerts_take_report(self->alerts, report))
        return;
    if (self->batch && batch_take_report(self->batch, report))
        return;
    for (size_t i = 0; i < COMMANDS_REMEMBERED; i++)
        if (self->sent[i].number == report->request)
            label = self->sent[i].label;
    bool unconfirmed = report->result == OUTCOME_SENT || report->result == OUTCOME_UNKNOWN;
    tone style = report->result == OUTCOME_DONE ? TONE_GOOD : unconfirmed ? TONE_WARNING : TONE_BAD;
    fixed_text why = display_concealed(self, &self->target, report->text);
    if (report->ended)
        dashboard_message(self, style, "%s: %s%s%s", label, outcome_name(report->result),
                          *why.text ? ": " : "", why.text);
    else
        dashboard_message(self, TONE_WARNING, "%s: %s...", label, why.text);
    self->results += report->ended;
    self->changed = true;
}
