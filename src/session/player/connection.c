#include "session/player/connection.h"

#include "session/common/reasons.h"
#include "session/player/state.h"

void player_connection_close(pt_player *player, pt_reason reason)
{
    if (player->conn)
        link_close(player->conn, reason);
    player->conn = NULL;
    player->reason = player->reason ? player->reason : reason;
}

void player_connection_notify(pt_player *player, pt_reason reason, const char *text)
{
    if (player->handlers.closed)
        player->handlers.closed(player->user, reason, *text ? text : reason_meaning(reason));
}

void player_connection_fail(pt_player *player, pt_reason reason, const char *text)
{
    if (!player->conn)
        return;
    player_connection_close(player, reason);
    player_connection_notify(player, reason, text);
}

void player_connection_send(pt_player *player, outbox *box)
{
    if (!outbox_send(box))
        player_connection_fail(player, PT_REASON_TRANSPORT_ERROR, OUTBOX_SEND_FAILED);
}

pt_player_status pt_player_state(const pt_player *player)
{
    if (!player || !player->conn)
        return PT_PLAYER_CLOSED;
    return player->id ? PT_PLAYER_CONNECTED : PT_PLAYER_CONNECTING;
}
