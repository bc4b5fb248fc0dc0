#include "console/text/link_quality.h"

#include "base/util.h"

enum { SILENT_TROUBLE = 1000 };

double link_trouble(const mirror_peer *peer)
{
    if (peer->silent_s)
        return SILENT_TROUBLE + (double)peer->silent_s;
    return MIN(MAX(peer->link.rtt_ms / SLOW_MS, peer->link.loss_pct / LOSSY_PCT), SILENT_TROUBLE);
}

const char *link_quality(const mirror_peer *peer)
{
    double trouble = link_trouble(peer);
    if (peer->silent_s)
        return "silent";
    if (trouble < 1)
        return trouble < 0 ? "-" : "good";
    return peer->link.rtt_ms / SLOW_MS >= peer->link.loss_pct / LOSSY_PCT ? "slow" : "lossy";
}
