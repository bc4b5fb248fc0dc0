/* The terminal as a device: its modes, its size and its signals, and reads and writes that never
 * wait. While it is taken, a fatal signal puts it back as it was. */
#ifndef TUI_TERM_TTY_H
#define TUI_TERM_TTY_H

#include "tui/term/keystroke.h"

/* Catches the terminal's signals, so call it before curses can. False if there is no terminal. */
bool tty_open(void);
void tty_close(void);

/* Makes it raw. `farewell` undoes all that will be written to it. */
void tty_take(const char *farewell);
/* Writes the farewell and restores the modes. A terminal that has no room for that loses the
 * output that it has not read. */
void tty_release(void);

/* Each returns how many bytes it could move at once. */
size_t tty_read(char *bytes, size_t capacity);
size_t tty_write(const char *bytes, size_t size);
/* False if there is no room to write after that long. */
bool tty_await_room(int timeout_ms);
bool tty_hung_up(void);
/* False if the terminal does not know. */
bool tty_size(int *width, int *height);

/* A raw terminal leaves Ctrl+C, Ctrl+\ and Ctrl+Z to us, so that pasting one does nothing. If the
 * key is one of those, this acts as the terminal would have. */
bool tty_signal_key(keystroke key);
bool tty_suspension_wanted(void);
/* Stops the process until it is continued. Release the terminal first. */
void tty_suspend(void);
/* True once for each time that the process was continued: others may have used the terminal. */
bool tty_was_continued(void);

#endif
