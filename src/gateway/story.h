/* The events that tell how each connection through the gateway began and ended. */
#ifndef GATEWAY_STORY_H
#define GATEWAY_STORY_H

#include "gateway/world.h"

void story_established(const world *state, const seat *arrived);
void story_ended(const world *state, const seat *leaver, tunnel_end why, uint32_t code);
void story_kicked(const world *state, const seat *leaver, const char *admin);
void story_banned(const world *state, const seat *refused, const char *reason);
/* A player came with the gateway's own connect data. */
void story_impostor(const world *state, const ENetAddress *from);

#endif
