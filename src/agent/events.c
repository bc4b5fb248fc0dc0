/* The ring of recent events. */
#include <stdlib.h>

#include "agent/state.h"
#include "base/os.h"
#include "base/text.h"
#include "base/util.h"

enum { MAX_EVENT_TEXT = 2047 };

static void release(event_row *event)
{
    free(event->kind);
    free(event->text);
    pairs_release(&event->details);
    *event = (event_row){0};
}

void pt_agent_event_with(pt_agent *agent, const char *kind, pt_id peer, const char *text,
                         const pt_pair *details, size_t count)
{
    event_row *event = &agent->events[agent->event_count++ % EVENT_RING];
    release(event);
    event->time_ms = os_wall_ms();
    event->kind = text_duplicate(kind, PT_MAX_NAME);
    event->text = text_duplicate(text, MAX_EVENT_TEXT);
    event->peer = peer;
    for (size_t i = 0; i < count; i++)
        pairs_set(&event->details, details[i].name, &details[i].value, NULL);
    if (event->kind && event->text)
        log_line(&agent->log, PT_LOG_INFO, "%s: %s", event->kind, event->text);
}

void pt_agent_event(pt_agent *agent, const char *kind, pt_id peer, const char *format, ...)
{
    buffer text = {0};
    va_list args;
    va_start(args, format);
    buffer_vprintf(&text, format, args);
    va_end(args);
    pt_agent_event_with(agent, kind, peer, buffer_text(&text), NULL, 0);
    buffer_free(&text);
}

void event_write(pt_writer *out, const pt_agent *agent, uint64_t number, pt_role role)
{
    const event_row *event = &agent->events[(number - 1) % EVENT_RING];
    draft row_out = message_begin(out, ADMIN_EVENT);
    put_uint(row_out, EVENT_NUMBER, number);
    put_int(row_out, EVENT_TIME, event->time_ms);
    put_text(row_out, EVENT_KIND, event->kind);
    if (event->peer)
        put_uint(row_out, EVENT_PEER, event->peer);
    put_text(row_out, EVENT_TEXT, event->text);
    if (event->details.count)
        pairs_write(put_key(row_out, EVENT_DETAILS), &event->details,
                    role >= PT_ROLE_MODERATOR ? NULL : "address");
}

void events_release(pt_agent *agent)
{
    for (size_t i = 0; i < EVENT_RING; i++)
        release(&agent->events[i]);
}
