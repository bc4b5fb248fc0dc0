/* The peers who left lately, who can still be banned. */
#include <inttypes.h>

#include "agent/core/state.h"
#include "base/parse.h"
#include "base/util.h"
#include "wire/value.h"

void departed_add(pt_agent *agent, const peer_row *leaver)
{
    peer_row *place = &agent->departed[agent->departed_count++ % DEPARTED_PEERS];
    peer_release(place);
    *place = *leaver;
    place->was_host = leaver->host;
    place->host = false;
}

void departed_release(pt_agent *agent)
{
    for (size_t i = 0; i < DEPARTED_PEERS; i++)
        peer_release(&agent->departed[i]);
}

peer_row *peer_present_or_departed(pt_agent *agent, pt_id id)
{
    for (size_t i = 0; id && i < DEPARTED_PEERS; i++)
        if (agent->departed[i].base.entry.id == id)
            return &agent->departed[i];
    return peer_find(agent, id);
}

static bool is_present(const pt_agent *agent, const peer_ref *ref)
{
    const peer_row *peer = id_map_first(&agent->tables[TABLE_PEERS].by_id);
    while (peer && !peer_ref_matches(ref, peer->base.entry.id, peer->name))
        peer = id_map_next(peer);
    return peer != NULL;
}

static const pt_value *account_of(const peer_row *peer)
{
    return pairs_find(&peer->details, "account");
}

static bool left_with_account(const pt_agent *agent, const peer_ref *ref)
{
    for (size_t i = 0; i < MIN(agent->departed_count, DEPARTED_PEERS); i++) {
        const peer_row *left = &agent->departed[i];
        if (account_of(left) && peer_ref_matches(ref, left->base.entry.id, left->name))
            return true;
    }
    return false;
}

/* Without accounts, a name seen twice at one address is one player; at two, it may be two. */
static bool same_player(const peer_row *a, const peer_row *b)
{
    return account_of(a) && account_of(b) ? value_equal(account_of(a), account_of(b))
                                          : same_host(a->address, b->address);
}

/* Anyone can try a name, so whoever held its account comes before those who did not. */
const peer_row *departed_resolve(const pt_agent *agent, const char *text, pt_error *error)
{
    peer_ref ref = peer_ref_among(agent, text);
    const peer_row *found = peer_resolve(agent, text, error);
    if (!found && is_present(agent, &ref))
        return NULL;
    bool owned = !ref.id && ((found && account_of(found)) || left_with_account(agent, &ref));
    if (owned && found && !account_of(found) && found->state != PT_PEER_CONNECTED)
        found = NULL;
    for (size_t age = 1; age <= MIN(agent->departed_count, DEPARTED_PEERS); age++) {
        const peer_row *left = &agent->departed[(agent->departed_count - age) % DEPARTED_PEERS];
        if (!peer_ref_matches(&ref, left->base.entry.id, left->name) ||
            (owned && !account_of(left)))
            continue;
        if (found && (!same_player(found, left) || ref.id)) {
            error_set(error,
                      "\"%s\" could be id:%" PRIu64 ", or id:%" PRIu64
                      " who has left; choose by id",
                      text, found->base.entry.id, left->base.entry.id);
            return NULL;
        }
        found = found ? found : left;
    }
    return found;
}
