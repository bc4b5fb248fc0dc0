/* Finds a free slot, or the holder of a resume token, without going through the players. */
#include <sodium.h>
#include <string.h>

#include "base/util.h"
#include "session/server/core/state.h"

void slots_set(pt_session *session, int32_t slot, server_peer *peer)
{
    uint64_t *word = &session->slots_taken[slot / SLOTS_PER_WORD];
    uint64_t bit = (uint64_t)1 << slot % SLOTS_PER_WORD;
    *word = peer ? *word | bit : *word & ~bit;
    session->slots[slot] = peer;
}

uint32_t slots_lowest_free(const pt_session *session, uint32_t least)
{
    uint32_t slot = least;
    while (slot < session->max_peers && session->slots[slot]) {
        bool word_is_full = session->slots_taken[slot / SLOTS_PER_WORD] == UINT64_MAX;
        slot += word_is_full ? SLOTS_PER_WORD - slot % SLOTS_PER_WORD : 1;
    }
    return MIN(slot, session->max_peers);
}

/* A digest, so that the time that a search takes tells nothing of any token. */
static pt_id key_of(const char *token)
{
    uint8_t digest[crypto_generichash_BYTES_MIN];
    pt_id key;
    crypto_generichash(digest, sizeof digest, (const uint8_t *)token, strlen(token), NULL, 0);
    memcpy(&key, digest, sizeof key);
    return key;
}

bool index_token(pt_session *session, server_peer *peer)
{
    token_entry *filed = &peer->token_entry;
    filed->entry.id = key_of(peer->resume_token);
    if (id_map_find(&session->tokens, filed->entry.id) ||
        !id_map_add(&session->tokens, &filed->entry))
        return false;
    filed->peer = peer;
    return true;
}

void unindex_token(pt_session *session, server_peer *peer)
{
    if (peer->token_entry.peer)
        id_map_remove(&session->tokens, &peer->token_entry.entry);
    peer->token_entry.peer = NULL;
}

const server_peer *slots_find_by_token(const pt_session *session, const char token[PT_TOKEN_SIZE])
{
    const token_entry *filed = id_map_find(&session->tokens, key_of(token));
    return filed && sodium_memcmp(filed->peer->resume_token, token, PT_TOKEN_SIZE) == 0
               ? filed->peer
               : NULL;
}
