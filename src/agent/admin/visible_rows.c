/* What each console has on screen. Those rows are sent first, and those links probed most. */
#include "agent/core/state.h"
#include "base/util.h"

static void read_ids(focus_list *list, pt_reader *reader)
{
    size_t count = reader ? pt_read_array(reader) : 0;
    list->count = MIN(count, ADMIN_MAX_FOCUS);
    list->next = 0;
    for (size_t i = 0; i < list->count; i++)
        list->ids[i] = pt_read_uint(reader);
}

static void mark_peers(pt_agent *agent, const console *link, bool shown)
{
    for (size_t i = 0; i < link->peer_focus.count; i++) {
        peer_row *peer = peer_find(agent, link->peer_focus.ids[i]);
        if (!peer)
            continue;
        peer->shown_by = shown ? peer->shown_by | link->bit : peer->shown_by & ~link->bit;
        if (peer->enet)
            link_meter_favour(watch_tap(agent, peer)->meter, peer->enet, peer->shown_by != 0);
    }
}

void focus_take(pt_agent *agent, console *link, message *in)
{
    focus_drop(agent, link);
    read_ids(&link->record_focus, get_key(in, FOCUS_RECORDS));
    read_ids(&link->peer_focus, get_key(in, FOCUS_PEERS));
    mark_peers(agent, link, true);
}

void focus_drop(pt_agent *agent, console *link)
{
    mark_peers(agent, link, false);
    link->peer_focus.count = link->record_focus.count = 0;
}

bool pt_agent_is_on_screen(const pt_agent *agent, pt_id id)
{
    const peer_row *peer = agent ? peer_find(agent, id) : NULL;
    return peer && peer->shown_by;
}
