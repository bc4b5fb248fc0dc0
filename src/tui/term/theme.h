/* The colours and attributes of text: a style for each role, as a [colors] section sets them. */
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
    TONE_FLASH,
    TONE_CURSOR,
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

/* The file's [colors] or [colours]; NULL if it has neither. */
const ini_section *theme_colors_of(const ini_file *file);
/* Replaces the styles of the roles that the file's [colors] lists. */
bool theme_override(theme *self, const ini_file *file, pt_error *error);
/* Appends [colors] as `peertop check` prints it: every role, or those that `only` lists. */
void theme_write(const theme *self, const ini_section *only, buffer *out);

#endif
