/* When a peer's link counts as poor, and how links rank. */
#ifndef CONSOLE_TEXT_LINK_QUALITY_H
#define CONSOLE_TEXT_LINK_QUALITY_H

#include "mirror/mirror.h"

enum { SLOW_MS = 150, VERY_SLOW_MS = 300, LOSSY_PCT = 2, VERY_LOSSY_PCT = 10 };

/* The round trip or the loss, whichever is worse, as a multiple of where it becomes poor. A silent
 * peer ranks above all others. Negative if nothing is measured. */
double link_trouble(const mirror_peer *peer);
/* "good", "slow", "lossy", "silent", or "-" if nothing is measured. */
const char *link_quality(const mirror_peer *peer);

#endif
