#include "console/commands/peer_match.h"

#include "wire/usage.h"

/* Iterates backwards from `*id` over the events since the last restart that have an address. */
static const mirror_event *next_departure(const session_mirror *session, pt_id *id)
{
    while (*id >= mirror_feed_first(&session->events) && *id > session->events.restarted_at) {
        const mirror_event *event = mirror_feed_find(&session->events, (*id)--);
        if (event && event->peer && pairs_find(&event->details, "address"))
            return event;
    }
    return NULL;
}

static const char *name_in(const mirror_event *event)
{
    const pt_value *name = pairs_find(&event->details, "name");
    return name && name->kind == PT_TEXT ? name->as.text : NULL;
}

peer_ref peer_ref_in(const session_mirror *session, const char *argument)
{
    peer_ref ref = peer_ref_parse(argument);
    pt_id id = session->events.last;
    for (const mirror_peer *peer = id_map_first(&session->peers); peer; peer = id_map_next(peer))
        peer_ref_prefer_exact(&ref, peer->entry.id, peer->name);
    for (const mirror_event *left; !ref.exact && (left = next_departure(session, &id));)
        peer_ref_prefer_exact(&ref, left->peer, name_in(left));
    return ref;
}

const mirror_peer *find_only_peer(const session_mirror *session, const char *argument)
{
    peer_ref ref = peer_ref_in(session, argument);
    const mirror_peer *found = NULL;
    for (const mirror_peer *peer = id_map_first(&session->peers); peer; peer = id_map_next(peer)) {
        if (!peer_ref_matches(&ref, peer->entry.id, peer->name))
            continue;
        if (found)
            return NULL;
        found = peer;
    }
    return found;
}

const mirror_event *find_departed_peer(const session_mirror *session, const char *argument)
{
    peer_ref ref = peer_ref_in(session, argument);
    pt_id id = session->events.last;
    for (const mirror_event *left; (left = next_departure(session, &id));)
        if (peer_ref_matches(&ref, left->peer, name_in(left)))
            return left;
    return NULL;
}

bool check_peer_unambiguous(const session_mirror *session, const words *line, pt_error *error)
{
    const command_def *command = mirror_find_command(session, line->items[0]);
    command_usage usage = usage_of(command ? command->usage : NULL);
    if (!usage.takes_peer || line->count < 3)
        return true;
    const mirror_peer *alone = find_only_peer(session, line->items[1]);
    pt_id first = alone ? alone->entry.id : 0, id = session->events.last;
    for (const mirror_peer *peer = id_map_first(&session->peers); peer; peer = id_map_next(peer))
        if (peer_ref_is_ambiguous(line, usage.least, first, peer->entry.id, peer->name, error))
            return false;
    /* The admin may not have noticed that the intended peer has just left. */
    for (const mirror_event *left; (left = next_departure(session, &id));)
        if (peer_ref_is_ambiguous(line, usage.least, first, left->peer, name_in(left), error))
            return false;
    return true;
}
