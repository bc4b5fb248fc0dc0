#include "agent/moderation/ban_index.h"

#include <string.h>

#include "os/clock.h"

static const char *const key_names[BAN_KEYS] = {"address", "account"};

static size_t bucket_of(const char *text)
{
    unsigned hash;
    HASH_FNV(text, (unsigned)strlen(text), hash);
    return hash % BAN_BUCKETS;
}

void ban_index_add(pt_agent *agent, stored_row *ban)
{
    for (ban_key key = 0; key < BAN_KEYS; key++) {
        const char *text = stored_row_text(ban, key_names[key]);
        if (!*text)
            continue;
        stored_row **head = &agent->ban_index[key][bucket_of(text)];
        ban->chains[key].next = *head;
        ban->chains[key].from = head;
        if (*head)
            (*head)->chains[key].from = &ban->chains[key].next;
        *head = ban;
    }
}

static bool outlasts(const stored_row *ban, const stored_row *other)
{
    if (ban->expires_ms == other->expires_ms)
        return ban->base.entry.id < other->base.entry.id;
    return !ban->expires_ms || (other->expires_ms && ban->expires_ms > other->expires_ms);
}

const stored_row *ban_index_find(const pt_agent *agent, const char *address, const char *account)
{
    const char *const texts[BAN_KEYS] = {address, account};
    const stored_row *longest = NULL;
    int64_t wall_ms = os_wall_ms();
    for (ban_key key = 0; key < BAN_KEYS; key++)
        for (const stored_row *ban = agent->ban_index[key][bucket_of(texts[key])]; ban;
             ban = ban->chains[key].next)
            if (*texts[key] && strcmp(stored_row_text(ban, key_names[key]), texts[key]) == 0 &&
                (!ban->expires_ms || ban->expires_ms > wall_ms) &&
                (!longest || outlasts(ban, longest)))
                longest = ban;
    return longest;
}
