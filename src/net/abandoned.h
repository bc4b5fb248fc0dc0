/* Counts the half-open connections that were dropped, so that a flood makes one log line. */
#ifndef NET_ABANDONED_H
#define NET_ABANDONED_H

#include "os/socket_address.h"

/* Start with it zeroed. */
typedef struct abandoned_conns {
    unsigned count;
    char last_address[ADDRESS_SIZE];
    uint64_t next_report_ms;
} abandoned_conns;

/* `text` contains no address, so it may be shown to viewers. */
typedef void (*abandoned_handler)(void *user, const char *text, const char *last_address);

/* Calls `report`, which may be NULL, if there are new ones, at most every ten seconds. */
void abandoned_report(abandoned_conns *self, uint64_t now_ms, abandoned_handler report, void *user);

#endif
