/* Opens the transports that a session listens on, and reports their addresses. */
#ifndef SESSION_SERVER_LISTEN_H
#define SESSION_SERVER_LISTEN_H

#include "net/transport.h"
#include "peertop/session.h"

#define LISTEN_DEFAULT_ADDRESS "0.0.0.0:7782"

transport *listen_open(const pt_session_config *config, pt_error *error);

#endif
