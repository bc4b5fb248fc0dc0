/* Measures the links of an ENet host's peers, with no help from the other end.
 *
 * ENet's own fields are inaccurate: its round trip starts at 500 ms and stays up to 7 ms off, and
 * its loss takes minutes to approach the truth. The meter reads the acknowledgements in each
 * datagram, and sends probes from one budget for the whole host so that there are enough to read.
 */
#ifndef NET_ENET_LINK_METER_H
#define NET_ENET_LINK_METER_H

#include "net/enet/activity.h"

typedef struct link_meter link_meter;

/* NULL if the host has a meter or memory runs out. Destroy it before the host. */
link_meter *link_meter_create(ENetHost *host, const activity *heard);
void link_meter_destroy(link_meter *self);
/* Starts measuring the peer, discarding any earlier figures. False if memory runs out. */
bool link_meter_follow(link_meter *self, ENetPeer *peer, uint64_t now_ms);
void link_meter_forget(link_meter *self, const ENetPeer *peer);
/* Priority peers share most of the probe budget. It lasts until the peer is removed. */
void link_meter_set_priority(link_meter *self, const ENetPeer *peer, bool priority);
/* Call it every tick. True when there are new figures, which is once a second. */
bool link_meter_update(link_meter *self, uint64_t now_ms);
pt_link link_meter_figures(const link_meter *self, const ENetPeer *peer);

#endif
