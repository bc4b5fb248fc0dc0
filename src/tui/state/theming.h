/* The theme that the dashboard shows. One from a file is shown anew when that file is saved. */
#ifndef TUI_STATE_THEMING_H
#define TUI_STATE_THEMING_H

#include "app/file_watch.h"
#include "console/profile/profile.h"
#include "tui/term/theme.h"

typedef struct dashboard dashboard;

typedef struct theming {
    char *choice; /* a name or a path */
    theme base;   /* without the profile's [colors] */
    file_watch watch;
    bool awaited; /* the file's next reading is reported even if it changes nothing */
} theming;

/* Loads the theme of --theme or the profile, and gives the colours to open the terminal with. */
bool theming_start(theming *self, const profile *settings, theme *colors, pt_error *error);
void theming_free(theming *self);
/* Switches to a built-in theme now, or to a file once it has been read. It never waits. */
bool theming_choose(dashboard *self, const char *choice, pt_error *error);
/* Shows the theme under the profile's current [colors]. */
void theming_apply(dashboard *self);
void theming_update(dashboard *self, uint64_t now_ms);

#endif
