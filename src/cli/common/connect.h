/* What every console subcommand does first: read the profile and the shared flags, find the
 * session, and for a one-shot command, connect and wait. */
#ifndef CLI_COMMON_CONNECT_H
#define CLI_COMMON_CONNECT_H

#include "cli/common/subcommand.h"
#include "console/client/client.h"

extern const option console_flags[];

enum { VISIT_STEP_MS = 50 };

typedef struct visit {
    profile settings; /* with the flags applied */
    char *wanted;     /* the session asked for; may be NULL */
    bool timeout_given;
    target where;
    client *link;
    uint64_t began_ms;
    bool lost; /* as visit_follow() last found it */
} visit;

/* These print their own errors. Call visit_end() whatever they return. */
exit_status visit_prepare(visit *self, const invocation *call);
/* Finds the session, connects, and waits until the tables have arrived whole. */
exit_status visit_connect(visit *self, const client_config *config);
/* The same, when `where` is already filled in. */
exit_status visit_dial(visit *self, const client_config *config);
/* Sleeps until the link has work, and does it. */
void visit_step(visit *self);
/* The same for a command that runs on and on: it tells when the link is lost and found. Anything
 * but STATUS_DONE is the end, and has been explained. */
exit_status visit_follow(visit *self);
/* True once the session has been out of reach for the timeout. */
bool visit_timed_out(const visit *self);
/* Prints why the link is not live, and gives the status for that. */
exit_status visit_trouble(const visit *self);
void visit_end(visit *self);

#endif
