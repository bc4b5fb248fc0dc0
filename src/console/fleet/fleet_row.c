#include "console/fleet/fleet_row.h"

#include <string.h>

#include "base/text.h"
#include "base/util.h"

const session_mirror *fleet_synced_mirror(const client *link)
{
    unsigned needed = TABLE_BIT(TABLE_STATUS) | TABLE_BIT(TABLE_PEERS);
    if (client_state_of(link) != CLIENT_LIVE)
        return NULL;
    return (client_mirror(link)->synced & needed) == needed ? client_mirror(link) : NULL;
}

static void summarise_live(session_summary *row, const session_mirror *session, const alerts *watch)
{
    const mirror_status *status = &session->status;
    text_copy(row->state, sizeof row->state, status->state[0] ? status->state : "live");
    row->players = (double)status->players;
    row->max_players = status->max_players ? (double)status->max_players : PT_UNKNOWN;
    row->tick_ms = MAX(status->tick_ms, PT_UNKNOWN);
    row->alerts = watch ? (double)alerts_firing(watch) : PT_UNKNOWN;
    for (const mirror_peer *peer = id_map_first(&session->peers); peer; peer = id_map_next(peer)) {
        row->worst_rtt_ms = MAX(peer->link.rtt_ms, row->worst_rtt_ms);
        row->worst_loss_pct = MAX(peer->link.loss_pct, row->worst_loss_pct);
    }
}

static void summarise_down(fleet_row *self, const client *link)
{
    static const char *const states[] = {[CLIENT_CONNECTING] = "connecting",
                                         [CLIENT_LIVE] = "syncing",
                                         [CLIENT_STALE] = "down",
                                         [CLIENT_REFUSED] = "refused"};
    session_summary *row = &self->summary;
    text_copy(row->state, sizeof row->state, states[self->link]);
    if (self->link == CLIENT_STALE || self->link == CLIENT_REFUSED)
        error_set(&row->trouble, "%s", client_trouble(link));
    else
        error_set(&row->trouble, "waiting for %s", row->name);
    buffer shown = {0};
    target_conceal(&self->where, row->trouble.text, &shown);
    error_set(&row->discreet_trouble, "%s", buffer_text(&shown));
    buffer_free(&shown);
}

static bool summaries_equal(const session_summary *a, const session_summary *b)
{
    return a->players == b->players && a->max_players == b->max_players &&
           a->worst_rtt_ms == b->worst_rtt_ms && a->worst_loss_pct == b->worst_loss_pct &&
           a->tick_ms == b->tick_ms && a->alerts == b->alerts && strcmp(a->state, b->state) == 0 &&
           strcmp(a->trouble.text, b->trouble.text) == 0;
}

void fleet_row_clear(fleet_row *self)
{
    session_summary *row = &self->summary;
    *row = (session_summary){
        .entry = row->entry, .name = self->where.name, .address = self->where.address};
    row->players = row->max_players = row->tick_ms = row->alerts = PT_UNKNOWN;
    row->worst_rtt_ms = row->worst_loss_pct = PT_UNKNOWN;
}

bool fleet_row_update(fleet_row *self, const client *link, const alerts *watch)
{
    const session_mirror *session = fleet_synced_mirror(link);
    const fleet_row before = *self;
    self->where = *client_target(link);
    self->link = client_state_of(link);
    fleet_row_clear(self);
    if (session)
        summarise_live(&self->summary, session, watch);
    else
        summarise_down(self, link);
    return self->link != before.link || !summaries_equal(&self->summary, &before.summary) ||
           strcmp(self->where.address, before.where.address) != 0;
}
