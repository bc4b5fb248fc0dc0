/* Many sessions at once: a light link to each, and a line that sums each up. */
#ifndef CONSOLE_FLEET_FLEET_H
#define CONSOLE_FLEET_FLEET_H

#include "console/fleet/fleet_row.h"

typedef struct fleet fleet;

typedef struct fleet_config {
    bool with_own;        /* also the sessions that this user runs on this machine */
    bool alerts;          /* work the profile's alerts on each */
    bool without_profile; /* leave the profile's sessions out */
    bool serves_keys;     /* these two are as in client_config */
    const key_pair *key;
} fleet_config;

/* Starts with the profile's sessions. The profile must outlive it. NULL if the user's key cannot be
 * read or made. */
fleet *fleet_open(const profile *settings, fleet_config config, pt_error *error);
void fleet_close(fleet *self);
/* Adds a session unless it is there already, and gives its row's id. */
pt_id fleet_add(fleet *self, const target *where);
/* From now on it also lists the sessions that answer at `address`. Call it at most once. False if
 * it cannot search, or if the first question could not be sent; in that case it keeps trying. */
bool fleet_search(fleet *self, const char *address, pt_error *error);
/* This row's alerts are still counted, but ring no bell and run no program: the dashboard's own
 * link does that. One row is hushed at a time; 0 is none. */
void fleet_hush(fleet *self, pt_id row);

/* Never waits, if it `serves_keys`. True if an alert's bell should ring. */
bool fleet_update(fleet *self, uint64_t now_ms);
/* wait_for_sockets() on the fleet's own and at least one other, until fleet_update() is due. */
void fleet_wait(const fleet *self, const pt_socket *others, size_t count, uint64_t longest_ms);

/* Brings the rows up to date. True if one has changed. */
bool fleet_summarise(fleet *self);
const id_map *fleet_rows(const fleet *self);
/* A session's status and peers, until the next fleet_update(). NULL unless whole and current. */
const session_mirror *fleet_model(const fleet *self, pt_id row);

#endif
