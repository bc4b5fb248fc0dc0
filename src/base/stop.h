/* Turns Ctrl+C, SIGTERM and SIGHUP into a request that the program's loops look at. */
#ifndef BASE_STOP_H
#define BASE_STOP_H

#include <stdbool.h>

void stop_on_signals(void);
/* Safe from any thread. */
bool stop_requested(void);

#endif
