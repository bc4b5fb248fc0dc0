/* Describes a freeze of the game, for the header and `status`. */
#ifndef CONSOLE_TEXT_FREEZE_TEXT_H
#define CONSOLE_TEXT_FREEZE_TEXT_H

#include "mirror/mirror.h"

/* Appends "4:32 left"; nothing if that is unknown. */
void freeze_describe_left(buffer *out, const mirror_freeze *freeze);
/* Appends "by ana: the chest bug", or as much of it as is known. */
void freeze_describe_cause(buffer *out, const mirror_freeze *freeze);
/* Appends both. */
void freeze_describe(buffer *out, const mirror_freeze *freeze);

#endif
