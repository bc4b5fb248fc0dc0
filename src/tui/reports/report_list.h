/* Writes what SHOWING_REPORTS shows: the list of desync reports, or one of them. */
#ifndef TUI_REPORTS_REPORT_LIST_H
#define TUI_REPORTS_REPORT_LIST_H

#include "tui/state/dashboard.h"

void report_list_write(dashboard *self, scroll_text *out);

#endif
