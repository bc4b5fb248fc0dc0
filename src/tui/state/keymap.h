/* Which key does what: the profile's [keys] and its macros' keys, laid over the defaults. */
#ifndef TUI_STATE_KEYMAP_H
#define TUI_STATE_KEYMAP_H

#include "console/profile/profile.h"
#include "tui/controls.h"
#include "tui/term/keystroke.h"

typedef struct binding {
    keystroke key;
    const control *does; /* one of these two is NULL */
    const profile_macro *macro;
    int line; /* in the profile; 0 for a default */
} binding;

typedef struct keymap {
    binding *items;
    size_t count;
} keymap;

/* The profile must outlive the map. Free it either way. */
bool keymap_load(const profile *settings, keymap *out, pt_error *error);
void keymap_free(keymap *self);
/* Appends the [keys] section as `peertop check` prints it. */
void keymap_write(const keymap *self, buffer *out);

/* NULL if the key does nothing. */
const binding *keymap_find(const keymap *self, keystroke key);
/* Appends all the keys of a control, with commas between. */
void keymap_list(const keymap *self, const control *does, buffer *out);

typedef struct key_label {
    char text[16];
} key_label;

/* The first key of the control with this name; "" if it has none. */
key_label keymap_label(const keymap *self, const char *name);

#endif
