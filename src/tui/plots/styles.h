/* How each kind of figure is scaled and written in a plot. */
#ifndef TUI_PLOTS_STYLES_H
#define TUI_PLOTS_STYLES_H

#include "tui/widgets/value_scale.h"

extern const value_style rtt_style, tick_style, percent_style, bytes_style, count_style;
extern const value_style number_style; /* a game's field, of which nothing is known */

#endif
