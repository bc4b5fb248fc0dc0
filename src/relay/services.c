#include "relay/services.h"

void services_offer(game_rules *rules)
{
    (void)rules;
}
