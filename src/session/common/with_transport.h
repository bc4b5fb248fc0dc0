/* Starts a session or a player over any transport. The public calls do this over ENet. */
#ifndef SESSION_COMMON_WITH_TRANSPORT_H
#define SESSION_COMMON_WITH_TRANSPORT_H

#include "net/transport.h"
#include "peertop/player.h"

/* Each takes the transport, on failure too, and ignores the config's address except in messages. */
pt_session *session_with_transport(transport *listener, const pt_session_config *config,
                                   pt_error *error);
pt_player *player_with_transport(link_conn *dialled, const pt_player_config *config,
                                 pt_error *error);
/* With no listener, a session can only have a local player. This listens as the config says. */
transport *listen_open(const pt_session_config *config, pt_error *error);
/* Joins the session's own player, in this process. Slot 0 is then for it alone. */
pt_player *connect_local_player(pt_session *session, const pt_player_config *config,
                                pt_error *error);

#endif
