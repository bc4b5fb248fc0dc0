/* A player's side of admission: the hello, the wait, and the welcome. */

#include "base/text.h"
#include "base/util.h"
#include "session/client.h"

/* The session hears nothing until ENet's handshake is confirmed, and ENet tries that again only
 * after 0.5, 1.5, 3.5, 7.5 and 15.5 s. */
enum { ANSWER_TIMEOUT_MS = 20000 };

static void put_given(draft out, unsigned key, const char *text)
{
    char clean[PT_MAX_TEXT + 1];
    if (text_copy(clean, sizeof clean, text) > 0)
        put_text(out, key, clean);
}

bool player_compose_hello(pt_player *player, const pt_player_config *config, pt_error *error)
{
    label_set labels;
    mod_list mods;
    uint8_t space[PLAY_MAX_MESSAGE];
    if (!labels_keep(&labels, &config->labels, error) || !mods_keep(&mods, config->mods, error))
        return false;
    pt_writer writer = pt_writer_over(space, sizeof space);
    draft out = message_begin(&writer, PLAY_HELLO);
    put_uint(out, JOIN_VERSION, PLAY_VERSION);
    put_given(out, JOIN_NAME, config->name);
    if (config->slot >= 0)
        put_int(out, JOIN_SLOT, config->slot);
    for (unsigned i = 0; i < LABEL_COUNT; i++)
        put_text(out, JOIN_BUILD + i, labels.text[i]);
    put_uint(out, JOIN_SCHEMA, config->schema->hash);
    mods_write(put_key(out, JOIN_MODS), &mods);
    put_given(out, JOIN_HOST_TOKEN, config->host_token);
    put_given(out, JOIN_RESUME_TOKEN, config->resume_token);
    put_given(out, JOIN_TICKET, config->ticket);
    buffer_append(&player->hello, space, writer.size);
    return !player->hello.failed || fail_memory(error);
}

void player_greet(pt_player *player)
{
    player->reached = true;
    player->heard_ms = player->now_ms;
    player->heartbeat_ms = player->now_ms + PLAY_KNOCK_MS;
    player->timeout_ms = MAX(player->timeout_ms, ANSWER_TIMEOUT_MS);
    if (!link_send(player->conn, DELIVER_RELIABLE, player->hello.data, player->hello.size))
        player_fail(player, PT_REASON_TRANSPORT_ERROR, "the link could take no more");
}

/* A reliable message is sent again ever more slowly, which on a lossy link can outlast the
 * session's patience. Repeats of the hello do not slow down, and show that the player is still
 * there. */
void player_knock(pt_player *player)
{
    outbox box;
    if (player->now_ms < player->heartbeat_ms)
        return;
    player->heartbeat_ms = player->now_ms + PLAY_KNOCK_MS;
    if (link_send(player->conn, DELIVER_LATEST, player->hello.data, player->hello.size))
        return;
    outbox_open(&box, player->conn, DELIVER_LATEST); /* the hello is too long for one packet */
    outbox_add(&box, PLAY_ALIVE);
    outbox_send(&box);
}

void player_take_welcome(pt_player *player, message *in)
{
    pt_id id = get_uint(in, ADMIT_PEER);
    uint64_t slot = get_uint(in, ADMIT_SLOT);
    uint64_t timeout_ms = get_uint(in, ADMIT_TIMEOUT);
    in->failed |= !id || slot >= PT_MAX_PLAYERS || !timeout_ms || timeout_ms > UINT32_MAX;
    if (in->failed)
        return;
    player->id = id;
    link_outwait(player->conn, (uint32_t)timeout_ms);
    player->slot = (int32_t)slot;
    player->timeout_ms = timeout_ms;
    player->heartbeat_ms = player->now_ms;
    get_text(in, ADMIT_RESUME_TOKEN, player->resume_token, sizeof player->resume_token);
    get_text(in, ADMIT_MAP, player->map, sizeof player->map);
    get_text(in, ADMIT_GAMEMODE, player->gamemode, sizeof player->gamemode);
    if (player->handlers.admitted)
        player->handlers.admitted(player->user, id, player->slot);
}

const char *pt_player_resume_token(const pt_player *player)
{
    return player->resume_token;
}

const char *pt_player_map(const pt_player *player)
{
    return player->map;
}

const char *pt_player_gamemode(const pt_player *player)
{
    return player->gamemode;
}
