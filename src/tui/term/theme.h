/* The colours and attributes of text: the defaults, overridden by the profile's [colors]. */
#ifndef TUI_TERM_THEME_H
#define TUI_TERM_THEME_H

#include "base/buffer.h"
#include "config/inifile.h"

enum { SERIES_TONES = 6 };

/* The role of a piece of text, which selects its style. Each is a key of [colors]. */
typedef enum tone {
    TONE_TEXT,
    TONE_TITLE,
    TONE_LABEL,
    TONE_FAINT,
    TONE_KEY,
    TONE_TAB,
    TONE_HEADING,
    TONE_SORTED,
    TONE_SELECTED,
    TONE_GOOD,
    TONE_WARNING,
    TONE_BAD,
    TONE_CHANGED,
    TONE_GRAPH,
    TONE_PAUSED,
    TONE_STALE,
    TONE_SERIES, /* the first of SERIES_TONES, which tell apart record types or a plot's lines */
    TONE_COUNT = TONE_SERIES + SERIES_TONES
} tone;

static inline tone series_tone(size_t number)
{
    return (tone)(TONE_SERIES + number % SERIES_TONES);
}

enum { STYLE_DEFAULT_COLOR = -1 };
enum { STYLE_BOLD = 1, STYLE_DIM = 2, STYLE_ITALIC = 4, STYLE_UNDERLINE = 8, STYLE_REVERSE = 16 };

typedef struct theme_style {
    short color, background; /* 0 to 255, or STYLE_DEFAULT_COLOR */
    unsigned attributes;
} theme_style;

typedef struct theme {
    theme_style styles[TONE_COUNT];
} theme;

bool theme_load(const ini_file *file, theme *out, pt_error *error);
/* Appends the [colors] section as `peertop check` prints it. */
void theme_write(const theme *self, buffer *out);

#endif
