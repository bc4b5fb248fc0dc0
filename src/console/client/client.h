/* A console's link to one session: it connects, keeps the mirror, sends commands and reconnects. */
#ifndef CONSOLE_CLIENT_CLIENT_H
#define CONSOLE_CLIENT_CLIENT_H

#include "console/client/target.h"
#include "console/commands/actions.h"

typedef struct client client;

typedef enum client_state {
    CLIENT_CONNECTING, /* for the first time */
    CLIENT_LIVE,
    CLIENT_STALE,  /* silent or lost; the mirror is old, or empty. It keeps trying */
    CLIENT_REFUSED /* one side does not trust the other. Trying again would not help */
} client_state;

typedef struct client_report {
    uint64_t request; /* as client_run() returned it */
    /* False for progress. A request ends once; but if that was OUTCOME_UNKNOWN, the true end may
     * follow after a reconnect. */
    bool ended;
    outcome result;
    const char *text; /* not yet safe */
    bool warning;     /* it is not progress, but something that the admin should know */
} client_report;

typedef struct watch_list {
    pt_id ids[ADMIN_MAX_FOCUS];
    size_t count;
} watch_list;

typedef struct client_config {
    unsigned tables; /* a TABLE_BIT for each that the mirror should hold */
    uint32_t refresh_ms;
    bool readonly;
    bool backs_off; /* one of many: it tries a dead session less often, and even one that refused */
    bool serves_keys;      /* its loop does, so client_update() does not wait for the disk at all */
    const key_pair *key;   /* the user's; NULL to read it */
    const uint8_t *invite; /* its secret, to come in with; may be NULL */
    void (*report)(void *user, const client_report *report); /* runs in client_update() */
    void *user;
} client_config;

/* NULL if the user's key cannot be read or made. */
client *client_open(const target *where, const client_config *config, pt_error *error);
void client_close(client *self);

/* Call it when the socket is readable, and otherwise within client_patience_ms(). The socket can
 * change with each call, and is -1 between attempts. */
void client_update(client *self, uint64_t now_ms);
pt_socket client_socket(const client *self);
uint64_t client_patience_ms(const client *self);

/* Where it dials now: a local session's address can change. */
const target *client_target(const client *self);
const session_mirror *client_model(const client *self);
/* The same, for alerts to mark. */
session_mirror *client_mirror(client *self);
/* The key that the session proved, once it has been live. */
const uint8_t *client_session_key(const client *self);
client_state client_state_of(const client *self);
/* Why it is not live, as a sentence that names the session. */
const char *client_trouble(const client *self);
/* True once the session has been dropped for a message that is malformed or past a limit. */
bool client_faulted(const client *self);
/* How long ago the session was last heard. */
uint64_t client_age_ms(const client *self);

/* Sends a request, once. Returns its number; or 0, with the reason, if it was not sent. */
uint64_t client_run(client *self, const admin_command *wanted, pt_error *error);
/* True while a request's end may still be learned. */
bool client_awaits(const client *self);
/* What is on screen. The session sends those rows first, and probes those peers' links most. */
void client_focus(client *self, const watch_list *records, const watch_list *peers);

#endif
