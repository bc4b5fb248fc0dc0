/* Opens and closes a client's connection: finds the address, dials it, and schedules the retry. */
#ifndef CONSOLE_CLIENT_CONNECTION_H
#define CONSOLE_CLIENT_CONNECTION_H

#include "base/util.h"
#include "console/client/client_internal.h"

enum { DIAL_MS = 2000 }; /* ENet would back off for half a minute; dialling again is quicker */

/* Dials the target, after a DNS lookup if its address has a host name. */
void connection_open(client *self);
/* Call this while `lookup` is set. It dials once the lookup has ended. */
void connection_poll_lookup(client *self);
/* Whether the current phase has gone on too long with no answer. */
bool connection_is_overdue(const client *self);
/* Ends this attempt, for the reason in `trouble`, and reports each unanswered command as unknown.
 * The transport is destroyed later, in client_update(). */
void connection_close(client *self, phase next);
/* Calls the config's `report`, if there is one. */
void connection_report(const client *self, const client_report *report);

/* Sets `trouble`, and closes. */
#define connection_fail(self, next, ...)                                                           \
    (error_set(&(self)->trouble, __VA_ARGS__), connection_close(self, next))
/* The same, for a session that has broken the protocol. */
#define connection_fault(self, ...)                                                                \
    ((self)->faulted = true, connection_fail(self, WAITING, __VA_ARGS__))

#endif
