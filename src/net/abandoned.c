#include "net/abandoned.h"

#include <stdio.h>

enum { REPORT_EVERY_MS = 10000 };

void abandoned_report(abandoned_conns *self, uint64_t now_ms, abandoned_handler report, void *user)
{
    if (!report || !self->count || now_ms < self->next_report_ms)
        return;
    char text[200];
    snprintf(text, sizeof text,
             "gave up %u half-open connection%s: the client went away, or our replies do not "
             "reach it",
             self->count, self->count == 1 ? "" : "s");
    self->count = 0;
    self->next_report_ms = now_ms + REPORT_EVERY_MS;
    report(user, text, self->last_address);
}
