/* Decides whether the server is answering. A server that is down and one that is full both ignore a
 * connect, so the evidence is its other connections or, if those are silent or absent, probes. */
#ifndef GATEWAY_PROXY_HEALTH_H
#define GATEWAY_PROXY_HEALTH_H

#include "gateway/proxy/config.h"

/* Why the server has not answered this tunnel's connect. */
tunnel_end health_explain(const tunnel *unanswered);
/* Probes the server until it answers, and reports it as down if that takes too long. */
void health_suspect(forwarder *self);
void health_tick(forwarder *self);

#endif
