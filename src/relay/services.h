/* The relay's requests and streams, and the numbers by which the bots know them. */
#ifndef RELAY_SERVICES_H
#define RELAY_SERVICES_H

#include "relay/rules.h"

void services_offer(game_rules *rules);

#endif
