/* Connections that a caller began and did not complete. ENet would hold each one's slot for half a
 * minute, so a hundred stray datagrams could keep everyone out. */
#ifndef NET_ENET_HALF_OPEN_H
#define NET_ENET_HALF_OPEN_H

#include "net/enet/activity.h"

/* Those that were given up, counted so that a flood makes one line in a log. Zeroed, none were. */
typedef struct abandoned_calls {
    unsigned count;
    char last_address[ADDRESS_SIZE];
    uint64_t next_report_ms;
} abandoned_calls;

enum { ABANDONED_TEXT_SIZE = 200 };

/* True, at most every ten seconds, when there are new ones to tell of. The text has no address. */
bool abandoned_report(abandoned_calls *calls, uint64_t now_ms, char text[ABANDONED_TEXT_SIZE]);

typedef struct half_open half_open;

/* From now on a caller who finds the host full takes the slot of the oldest half-open connection.
 * Failing that, if `evict_closing`, it takes that of a silent peer whom we are disconnecting, and
 * there is no event. NULL if memory runs out. Destroy it before the host. */
half_open *half_open_watch(ENetHost *host, const activity *heard, abandoned_calls *tally,
                           bool evict_closing);
void half_open_destroy(half_open *self);
/* Gives up those that have been silent for `timeout_ms`. Call it after servicing the host. */
void half_open_expire(half_open *self, uint32_t timeout_ms);
/* How many there were when half_open_expire() last looked. */
size_t half_open_count(const half_open *self);

#endif
