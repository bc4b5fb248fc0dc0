/* What every console subcommand does first: read the profile and the shared flags, find the
 * session, and for a one-shot command, connect and wait. */
#ifndef CLI_COMMON_CONNECT_H
#define CLI_COMMON_CONNECT_H

#include "cli/common/subcommand.h"
#include "console/client/client.h"

extern const option console_flags[];

enum { CLI_CONNECTION_STEP_MS = 50 };

typedef struct cli_connection {
    profile settings; /* with the flags applied */
    char *wanted;     /* the session asked for; may be NULL */
    bool timeout_given;
    target where;
    client *link;
    uint64_t began_ms;
    bool lost; /* as cli_connection_follow() last found it */
} cli_connection;

/* These print their own errors. Call cli_connection_end() whatever they return. */
exit_status cli_connection_prepare(cli_connection *self, const invocation *call);
/* Finds the session, connects, and waits until the tables have arrived whole. */
exit_status cli_connection_connect(cli_connection *self, const client_config *config);
/* The same, when `where` is already filled in. */
exit_status cli_connection_dial(cli_connection *self, const client_config *config);
/* Sleeps until the link has work, and does it. */
void cli_connection_step(cli_connection *self);
/* The same for a command that runs on and on: it tells when the link is lost and found. Anything
 * but STATUS_DONE is the end, and has been explained. */
exit_status cli_connection_follow(cli_connection *self);
/* True once the session has been out of reach for the timeout. */
bool cli_connection_timed_out(const cli_connection *self);
/* Prints why the link is not live, and gives the status for that. */
exit_status cli_connection_trouble(const cli_connection *self);
void cli_connection_end(cli_connection *self);

#endif
