/* Applies the profile again when its file is saved. */
#ifndef TUI_STATE_RELOADING_H
#define TUI_STATE_RELOADING_H

#include "app/file_watch.h"
#include "console/profile/profile.h"

typedef struct dashboard dashboard;

typedef struct reloading {
    char *path;             /* NULL if the user has no home folder */
    const profile *initial; /* as the dashboard was opened, with the flags applied */
    profile loaded;         /* the file as it was last reloaded; zeroed until then */
    profile current;        /* dashboard.settings: a mix of those two, which owns nothing */
    file_watch watch;
    bool broken;
} reloading;

/* Points the settings of the dashboard and of its target at `current`. */
void reloading_start(dashboard *self, const profile *initial);
void reloading_free(reloading *self);
/* Returns true if the settings have changed. It reports in the status message, and never waits. */
bool reloading_update(dashboard *self, uint64_t now_ms);
/* Applies this text, which was just written to the profile's file. A failure changes nothing. */
bool reloading_apply(dashboard *self, const buffer *text, pt_error *error);
/* Leaves the profile's folder off the start of an error, so that the line number is easy to see. */
const char *reloading_shorten(const reloading *self, const char *error);

#endif
