#include "console/fleet/fleet_row.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "app/xalloc.h"
#include "base/text.h"
#include "base/util.h"

const session_mirror *fleet_synced_mirror(const client *connection)
{
    unsigned needed = TABLE_BIT(TABLE_STATUS) | TABLE_BIT(TABLE_PEERS);
    const session_mirror *session = client_mirror(connection);
    bool live = client_state_of(connection) == CLIENT_LIVE;
    return live && (session->synced & needed) == needed ? session : NULL;
}

static void summarise_live(session_summary *row, const session_mirror *session, const alerts *rules)
{
    const mirror_status *status = &session->status;
    text_copy(row->state, sizeof row->state, status->state[0] ? status->state : "live");
    row->players = (double)status->players;
    row->max_players = status->max_players ? (double)status->max_players : PT_UNKNOWN;
    row->tick_ms = MAX(status->tick_ms, PT_UNKNOWN);
    row->alerts = rules ? (double)alerts_firing(rules) : PT_UNKNOWN;
    for (const mirror_peer *peer = id_map_first(&session->peers); peer; peer = id_map_next(peer)) {
        row->worst_rtt_ms = MAX(peer->link.rtt_ms, row->worst_rtt_ms);
        row->worst_loss_pct = MAX(peer->link.loss_pct, row->worst_loss_pct);
    }
}

static void summarise_down(fleet_row *self, const client *connection)
{
    static const char *const states[] = {[CLIENT_CONNECTING] = "connecting",
                                         [CLIENT_LIVE] = "syncing",
                                         [CLIENT_STALE] = "down",
                                         [CLIENT_REFUSED] = "refused"};
    session_summary *row = &self->summary;
    text_copy(row->state, sizeof row->state, states[self->state]);
    if (self->state == CLIENT_STALE || self->state == CLIENT_REFUSED)
        error_set(&row->trouble, "%s", client_trouble(connection));
    else
        error_set(&row->trouble, "waiting for %s", row->name);
    buffer shown = {0};
    target_conceal(&self->where, row->trouble.text, &shown);
    error_set(&row->concealed_trouble, "%s", buffer_text(&shown));
    buffer_free(&shown);
}

static bool rows_equal(const fleet_row *one, const fleet_row *other)
{
    const session_summary *a = &one->summary, *b = &other->summary;
    return a->players == b->players && a->max_players == b->max_players &&
           a->worst_rtt_ms == b->worst_rtt_ms && a->worst_loss_pct == b->worst_loss_pct &&
           a->tick_ms == b->tick_ms && a->alerts == b->alerts && strcmp(a->state, b->state) == 0 &&
           strcmp(a->trouble.text, b->trouble.text) == 0 && one->state == other->state &&
           strcmp(one->where.name, other->where.name) == 0 &&
           strcmp(one->where.address, other->where.address) == 0;
}

/* Resets the summary to unknown, except for its id, and points its name and address at `where`. */
static void fleet_row_clear(fleet_row *self)
{
    session_summary *row = &self->summary;
    *row = (session_summary){
        .entry = row->entry, .name = self->where.name, .address = self->where.address};
    row->players = row->max_players = row->tick_ms = row->alerts = PT_UNKNOWN;
    row->worst_rtt_ms = row->worst_loss_pct = PT_UNKNOWN;
}

bool fleet_row_update(fleet_row *self, const client *connection, const alerts *rules)
{
    const session_mirror *session = fleet_synced_mirror(connection);
    const fleet_row before = *self;
    self->where = *client_target(connection);
    self->state = client_state_of(connection);
    fleet_row_clear(self);
    if (session)
        summarise_live(&self->summary, session, rules);
    else
        summarise_down(self, connection);
    return !rows_equal(self, &before);
}

/* Far above the ids of the fleet's own rows. */
#define FIRST_ID (UINT64_C(1) << 32)

typedef struct lan_row {
    fleet_row row;
    pt_found found;
    bool still_there;
} lan_row;

static lan_row *row_for(id_map *rows, const pt_found *found)
{
    pt_id id = FIRST_ID + found->id;
    for (lan_row *one = id_map_first(rows); one; one = id_map_next(one))
        if (one->row.on_lan && one->found.id == found->id &&
            strcmp(one->found.host, found->host) == 0)
            return one;
    while (id_map_find(rows, id))
        id++;
    lan_row *added = xcheck(id_map_create(rows, id, sizeof *added));
    added->row.on_lan = true;
    fleet_row_clear(&added->row);
    text_copy(added->row.summary.state, sizeof added->row.summary.state, "on the LAN");
    return added;
}

/* `trouble` repeats the address, because a narrow screen drops the address column first. */
bool lan_row_update(id_map *rows, const pt_found *found)
{
    lan_row *one = row_for(rows, found);
    fleet_row *row = &one->row;
    const fleet_row before = *row;
    const char *scheme = found->udp[0] ? "" : found->tcp[0] ? "tcp://" : "ws://";
    const char *address = found->udp[0] ? found->udp : found->tcp[0] ? found->tcp : found->ws;
    one->found = *found;
    one->still_there = true;
    text_copy(row->where.name, sizeof row->where.name, found->name);
    snprintf(row->where.address, sizeof row->where.address, "%s%s", scheme, address);
    row->summary.players = found->players;
    row->summary.max_players = found->max_players;
    error_set(&row->summary.trouble, "%s%s", row->where.address,
              found->login ? ", needs a login" : "");
    error_set(&row->summary.concealed_trouble, "%s", found->login ? "needs a login" : "");
    return !rows_equal(row, &before);
}

bool lan_rows_sweep(id_map *rows)
{
    size_t before = id_map_count(rows);
    for (lan_row *one = id_map_first(rows), *next; one; one = next) {
        next = id_map_next(one);
        if (one->row.on_lan && one->still_there) {
            one->still_there = false;
        } else if (one->row.on_lan) {
            id_map_remove(rows, &one->row.summary.entry);
            free(one);
        }
    }
    return id_map_count(rows) != before;
}
