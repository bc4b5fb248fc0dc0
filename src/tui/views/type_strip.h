/* The line above the Records table: the record types and their counts. */
#ifndef TUI_VIEWS_TYPE_STRIP_H
#define TUI_VIEWS_TYPE_STRIP_H

#include "tui/state/dashboard.h"

/* Entry 0 is "all", and entry n is the mirror's type n - 1. */
enum { STRIP_ENTRIES = PT_MAX_TYPES + 1 };

/* Entries never narrow, so that they keep still. */
typedef struct type_strip {
    int digits[STRIP_ENTRIES]; /* of its largest count */
    uint64_t incarnation;
    size_t first; /* the first entry on screen */
} type_strip;

/* A click calls `pick` with the entry. */
void type_strip_draw(type_strip *self, dashboard *dash, line_writer line, click_handler pick);
/* The entry after (1) or before (-1) the shown one. */
size_t type_strip_step(const dashboard *dash, int step);

#endif
