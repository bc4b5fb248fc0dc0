#include "session/server/core/events.h"

#include <stdlib.h>

#include "base/text.h"
#include "base/util.h"
#include "os/clock.h"
#include "session/common/reasons.h"

enum { MAX_RECENT_TEXT = 2048 };

size_t pt_session_recent_events(const pt_session *session, pt_session_event *events,
                                size_t capacity)
{
    if (!session || !events)
        return 0;
    size_t count = (size_t)MIN(session->event_count, MIN(capacity, PT_RECENT_EVENTS));
    for (size_t i = 0; i < count; i++) {
        events[i] = session->events[(session->event_count - count + i) % PT_RECENT_EVENTS];
        events[i].text = events[i].text ? events[i].text : "";
    }
    return count;
}

void events_emit_with(pt_session *session, const char *kind, const server_peer *peer,
                      const char *text, const pt_pair *details, size_t count)
{
    pt_id id = peer ? peer->entry.id : 0;
    pt_session_event *event = &session->events[session->event_count++ % PT_RECENT_EVENTS];
    free((char *)event->text);
    *event = (pt_session_event){.wall_ms = os_wall_ms(), .kind = kind, .peer = id};
    event->text = text_duplicate(text, MAX_RECENT_TEXT);
    pt_agent_event_with(session->agent, kind, id, text, details, count);
    if (session->handlers.event)
        session->handlers.event(session->user, kind, id, text);
}

void events_emit(pt_session *session, const char *kind, const server_peer *peer, const char *format,
                 ...)
{
    buffer text = {0};
    BUFFER_PRINT_ARGUMENTS(&text, format);
    events_emit_with(session, kind, peer, buffer_text(&text), NULL, 0);
    buffer_free(&text);
}

static bool left_by_itself(const server_peer *peer)
{
    return peer->close_text && !*peer->close_text;
}

/* Adds the details of the connection that the Joins view shows. Frees `text`. */
static void emit_with_join_details(const char *kind, const server_peer *peer, buffer *text,
                                   bool ended)
{
    static const char *const stages[] = {[REACHED_CONNECTED] = "connected",
                                         [REACHED_HELLO] = "hello",
                                         [REACHED_LOGIN] = "login",
                                         [REACHED_GAME_CHECK] = "game check",
                                         [REACHED_ADMITTED] = "admitted"};
    const char *advice = peer->advice ? peer->advice : reason_advice(peer->reason);
    bool left = left_by_itself(peer);
    const char *cause = left ? "Left" : pt_reason_name(peer->reason);
    int64_t stayed_ms = (int64_t)(peer->session->now_ms - peer->opened_ms);
    pt_pair details[] = {{.name = "name", .value = pt_text(peer->given_name)},
                         {.name = "address", .value = pt_text(peer->address)},
                         {.name = "stage", .value = pt_text(stages[peer->reached])},
                         {.name = "stayed_ms", .value = ended ? pt_int(stayed_ms) : pt_none()},
                         {.name = "cause", .value = ended ? pt_text(cause) : pt_none()},
                         {.name = "advice", .value = ended && !left ? pt_text(advice) : pt_none()}};
    events_emit_with(peer->session, kind, peer, buffer_text(text), details, COUNT(details));
    buffer_free(text);
}

void events_emit_join(const server_peer *peer, bool resumed)
{
    buffer text = {0};
    buffer_printf(&text, "%s %s", peer->name, resumed ? "came back" : "joined");
    if (peer->slot == PT_HOST_SLOT)
        buffer_puts(&text, " as the host");
    else
        buffer_printf(&text, " in slot %d", peer->slot);
    emit_with_join_details("join", peer, &text, false);
}

void events_emit_end(const server_peer *peer)
{
    const char *why = peer->close_text ? peer->close_text : reason_meaning(peer->reason);
    bool admitted = peer->reached == REACHED_ADMITTED;
    buffer text = {0};
    if (left_by_itself(peer))
        buffer_printf(&text, "%s left%s", peer->name, admitted ? "" : " before being admitted");
    else if (admitted && peer->reason == PT_REASON_KICKED)
        buffer_printf(&text, "%s was kicked: %s", peer->name, why);
    else
        buffer_printf(&text, "%s was %s (%s): %s", peer->name, admitted ? "dropped" : "refused",
                      pt_reason_name(peer->reason), why);
    emit_with_join_details(admitted || left_by_itself(peer) ? "leave" : "refused", peer, &text,
                           true);
}
