#include "bot/pilot.h"

bool pilot_start(pilot *self, pt_player *player, const bot_config *config, pt_error *error)
{
    (void)config, (void)error;
    self->player = player;
    return true;
}

void pilot_move(pilot *self, fighter_mind *mind, const turn *now)
{
    (void)self, (void)mind, (void)now;
}
