/* Puts the terminal back as it was when a fatal signal ends the program. */
#ifndef TUI_RESCUE_H
#define TUI_RESCUE_H

#include <termios.h>

/* On such a signal, writes `farewell`, sets `modes`, and lets the signal take its course. */
void rescue_arm(const struct termios *modes, const char *farewell);
void rescue_disarm(void);

#endif
