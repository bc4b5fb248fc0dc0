/* Forwards ENet connections from players to a server, without knowing the game. Each player gets a
 * tunnel with its own upstream socket, so that the server can tell players apart by port. */
#ifndef GATEWAY_PROXY_FORWARDER_H
#define GATEWAY_PROXY_FORWARDER_H

#include "gateway/proxy/tunnel.h"

forwarder *forwarder_create(const forwarder_config *config, pt_error *error);
void forwarder_destroy(forwarder *self);
/* Where players connect. */
ENetAddress forwarder_address(const forwarder *self);
/* Sets the server's address for new connections, and redials those still unanswered. Until the
 * first call, players wait as if the server were slow. Do not call it from a handler. */
void forwarder_set_upstream(forwarder *self, const ENetAddress *address);
/* How many players the limit on open files allows, up to config.players; and the limit that all of
 * those would need. */
size_t forwarder_capacity(const forwarder *self, size_t *limit_needed);
/* Sets the other sockets that forwarder_wait() wakes for, at most FORWARDER_MAX_OTHERS. It makes no
 * system call if the list has not changed. */
bool forwarder_watch(forwarder *self, const pt_socket *sockets, size_t count);
/* Sleeps until a socket is readable or the next tick. With many busy players, it first lets packets
 * accumulate for up to a millisecond. */
void forwarder_wait(forwarder *self);
/* Forwards what has arrived. True on a tick, or when one of the other sockets is readable. */
bool forwarder_work(forwarder *self, uint64_t now_ms);
/* True if no tunnel is open or closing. */
bool forwarder_idle(const forwarder *self);

/* Opens the gateway's own tunnel to the server, with no player. NULL if no socket is left. */
tunnel *forwarder_open_own(forwarder *self, uint32_t connect_data, void *data);

#endif
