/* The deliberate bug of --drift-after. */
#ifndef BOT_INJECT_DESYNC_H
#define BOT_INJECT_DESYNC_H

#include "bot/turn.h"

/* Corrupts one field in the bot's copy of a record. False if it does not have the record yet. */
bool inject_desync(const turn *now, pt_id record);

#endif
