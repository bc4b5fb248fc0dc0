/* When each key is worth a place on the bottom line. These fill `useful` in the key table. */
#ifndef TUI_CHROME_HINTS_H
#define TUI_CHROME_HINTS_H

#include "tui/state/dashboard.h"

bool hint_filter(const dashboard *self, const control *shown);
bool hint_pause(const dashboard *self, const control *shown);
bool hint_open(const dashboard *self, const control *shown);
bool hint_peer_command(const dashboard *self, const control *shown);
bool hint_setting(const dashboard *self, const control *shown);
bool hint_ban(const dashboard *self, const control *shown);
bool hint_unban(const dashboard *self, const control *shown);
bool hint_step(const dashboard *self, const control *shown);
bool hint_mark(const dashboard *self, const control *shown);
bool hint_compare(const dashboard *self, const control *shown);

#endif
