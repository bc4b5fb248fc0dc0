/* The colour of an event's severity. */
#ifndef TUI_WIDGETS_SEVERITY_TONE_H
#define TUI_WIDGETS_SEVERITY_TONE_H

#include "console/text/severity.h"
#include "tui/term/theme.h"

static inline tone severity_tone(severity level)
{
    static const tone tones[] = {[SEVERITY_INFO] = TONE_FAINT,
                                 [SEVERITY_GOOD] = TONE_GOOD,
                                 [SEVERITY_WARNING] = TONE_WARNING,
                                 [SEVERITY_ERROR] = TONE_BAD};
    return tones[level];
}

#endif
