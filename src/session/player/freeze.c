#include "session/player/freeze.h"

#include "base/util.h"
#include "session/player/connection.h"

void pt_player_on_freeze(pt_player *player, pt_freeze_fn changed, void *user)
{
    if (!player)
        return;
    player->freeze.changed = changed;
    player->freeze.user = user;
}

bool pt_player_may_tick(const pt_player *player)
{
    return !player || !player->conn || !player->freeze.stopped;
}

void player_freeze_receive(pt_player *player, message *in)
{
    char admin[PT_MAX_NAME + 1], reason[PT_MAX_TEXT + 1];
    uint64_t number = get_uint(in, FREEZE_KEY_NUMBER), left_ms = get_uint(in, FREEZE_KEY_LEFT);
    bool stepping = get_bool(in, FREEZE_KEY_STEPPING), is_new = number != player->freeze.number;
    pt_freeze freeze = {.admin = get_text(in, FREEZE_KEY_ADMIN, admin, sizeof admin),
                        .reason = get_text(in, FREEZE_KEY_REASON, reason, sizeof reason),
                        .left_ms = (uint32_t)MIN(left_ms, UINT32_MAX)};
    if (!message_ok(in))
        return;
    player->freeze.number = number;
    player->freeze.stopped = number && !stepping;
    if (!is_new || !player->freeze.changed) /* with no handler, the player has not been told */
        return;
    if (number) {
        outbox box;
        put_uint(outbox_begin(&box, player->conn, PLAY_FREEZE_SEEN), FREEZE_KEY_NUMBER, number);
        player_connection_send(player, &box);
    }
    if (player->conn)
        player->freeze.changed(player->freeze.user, number ? &freeze : NULL);
}
