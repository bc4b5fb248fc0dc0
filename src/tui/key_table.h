/* The key table: everything that a key can do. The profile's [keys], the help and the line of hints
 * all read it. */
#ifndef TUI_CONTROLS_H
#define TUI_CONTROLS_H

#include <stdbool.h>

typedef struct dashboard dashboard;
typedef struct control control;

struct control {
    const char *name; /* in [keys] */
    const char *keys; /* its defaults */
    const char *help;
    const char *group; /* the help's heading for this row and those that follow */
    const char *hint;  /* its label on the bottom line, if it has one */
    bool (*useful)(const dashboard *self, const control *shown); /* when to hint; NULL is always */
    void (*run)(dashboard *self, const control *pressed);
    int step;            /* for `run`: which way */
    const char *subject; /* for `run`: the session's command or setting */
};

/* Ends with a row that has no name. */
extern const control controls[];
const control *control_find(const char *name);

#endif
