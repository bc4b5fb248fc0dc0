#include "session/exchange.h"

void exchange_begin_poll(pt_session *session)
{
    (void)session;
}

void exchange_take(pt_session *session, struct member *peer, message *in, outbox *answers)
{
    (void)session;
    (void)peer;
    (void)in;
    (void)answers;
}

void exchange_update(pt_session *session)
{
    (void)session;
}

void exchange_part(pt_session *session, struct member *peer)
{
    (void)session;
    (void)peer;
}

void exchange_close(pt_session *session)
{
    (void)session;
}

void player_exchange_begin_poll(pt_player *player)
{
    (void)player;
}

void player_exchange_take(pt_player *player, message *in, outbox *answers)
{
    (void)player;
    (void)in;
    (void)answers;
}

void player_exchange_update(pt_player *player)
{
    (void)player;
}

void player_exchange_close(pt_player *player)
{
    (void)player;
}
