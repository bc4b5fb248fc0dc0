#include "agent/admin/visible_rows.h"

#include "agent/tables/host_watch.h"
#include "agent/tables/peer_row.h"
#include "net/enet/link_meter.h"

static void read_ids(visible_rows *list, pt_reader *reader)
{
    size_t count = reader ? pt_read_array(reader) : 0;
    list->count = MIN(count, ADMIN_MAX_FOCUS);
    list->next = 0;
    for (size_t i = 0; i < list->count; i++)
        list->ids[i] = pt_read_uint(reader);
}

static void mark_peers(pt_agent *agent, const console *client, bool shown)
{
    for (size_t i = 0; i < client->visible_peers.count; i++) {
        peer_row *peer = peer_find(agent, client->visible_peers.ids[i]);
        if (!peer)
            continue;
        peer->shown_by = shown ? peer->shown_by | client->bit : peer->shown_by & ~client->bit;
        if (peer->enet)
            link_meter_favour(watch_monitor(agent, peer)->meter, peer->enet, peer->shown_by != 0);
    }
}

void visible_rows_read(pt_agent *agent, console *client, message *in)
{
    visible_rows_clear(agent, client);
    read_ids(&client->visible_records, get_key(in, FOCUS_RECORDS));
    read_ids(&client->visible_peers, get_key(in, FOCUS_PEERS));
    mark_peers(agent, client, true);
}

void visible_rows_clear(pt_agent *agent, console *client)
{
    mark_peers(agent, client, false);
    client->visible_peers.count = client->visible_records.count = 0;
}

bool pt_agent_is_on_screen(const pt_agent *agent, pt_id id)
{
    const peer_row *peer = agent ? peer_find(agent, id) : NULL;
    return peer && peer->shown_by;
}
