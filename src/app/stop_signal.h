/* Turns Ctrl+C, SIGTERM and SIGHUP into a request that the program's loops look at. */
#ifndef APP_STOP_SIGNAL_H
#define APP_STOP_SIGNAL_H

#include <stdbool.h>

void stop_on_signals(void);
/* From now on a closed pipe, or a limit on file size, fails the write and does not kill. */
void stop_ignore_write_signals(void);
/* The same, and SIGHUP is only counted. */
void stop_become_server(void);
/* Both are safe from any thread. */
bool stop_requested(void);
unsigned stop_hangups(void);

#endif
