/* The warnings under the header: stale or past data, simulation, and trouble at the host. */
#ifndef TUI_CHROME_BANNERS_H
#define TUI_CHROME_BANNERS_H

#include "tui/state/dashboard.h"

/* Takes the lines that it needs off the top of `rest`. */
void banners_draw(dashboard *self, area *rest);

#endif
