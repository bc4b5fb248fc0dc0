#include "console/fleet/fleet_row.h"

#include <string.h>

#include "base/text.h"
#include "base/util.h"

const session_mirror *fleet_current_model(const client *link)
{
    unsigned needed = TABLE_BIT(TABLE_STATUS) | TABLE_BIT(TABLE_PEERS);
    if (client_state_of(link) != CLIENT_LIVE)
        return NULL;
    return (client_model(link)->synced & needed) == needed ? client_model(link) : NULL;
}

static void summarise_live(fleet_row *row, const session_mirror *session, const alerts *watch)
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

static void summarise_down(fleet_row *row, const client *link)
{
    static const char *const states[] = {[CLIENT_CONNECTING] = "connecting",
                                         [CLIENT_LIVE] = "syncing",
                                         [CLIENT_STALE] = "down",
                                         [CLIENT_REFUSED] = "refused"};
    text_copy(row->state, sizeof row->state, states[row->link]);
    if (row->link == CLIENT_STALE || row->link == CLIENT_REFUSED)
        error_set(&row->trouble, "%s", client_trouble(link));
    else
        error_set(&row->trouble, "waiting for %s", row->where.name);
    buffer shown = {0};
    target_conceal(&row->where, row->trouble.text, &shown);
    error_set(&row->discreet_trouble, "%s", buffer_text(&shown));
    buffer_free(&shown);
}

static bool rows_equal(const fleet_row *a, const fleet_row *b)
{
    return a->link == b->link && a->players == b->players && a->max_players == b->max_players &&
           a->worst_rtt_ms == b->worst_rtt_ms && a->worst_loss_pct == b->worst_loss_pct &&
           a->tick_ms == b->tick_ms && a->alerts == b->alerts && strcmp(a->state, b->state) == 0 &&
           strcmp(a->trouble.text, b->trouble.text) == 0 &&
           strcmp(a->where.address, b->where.address) == 0;
}

bool fleet_row_update(fleet_row *self, const client *link, const alerts *watch)
{
    const session_mirror *session = fleet_current_model(link);
    fleet_row row = {
        .entry = self->entry, .where = *client_target(link), .link = client_state_of(link)};
    row.players = row.max_players = row.tick_ms = row.alerts = PT_UNKNOWN;
    row.worst_rtt_ms = row.worst_loss_pct = PT_UNKNOWN;
    if (session)
        summarise_live(&row, session, watch);
    else
        summarise_down(&row, link);
    bool changed = !rows_equal(&row, self);
    *self = row;
    return changed;
}
