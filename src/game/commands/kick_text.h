/* Adapts the text of a kick to a game whose packets hold little text, or only ASCII. */
#ifndef GAME_COMMANDS_KICK_TEXT_H
#define GAME_COMMANDS_KICK_TEXT_H

#include "base/buffer.h"

typedef struct kick_text {
    buffer reason, admin, peer;
} kick_text;

/* Whether the kick's packets can be built with this text. */
typedef bool (*kick_text_test)(void *user, const kick_text *text);

/* Cuts the reason if it is too long, and spells everything in ASCII if the game lacks a character.
 * False, with the reason emptied, if none of that helps. */
bool kick_text_fit(kick_text *text, kick_text_test can_build, void *user);
void kick_text_free(kick_text *text);

#endif
