/* The old names of os/signal.h, until every caller has moved. */
#ifndef APP_STOP_SIGNAL_H
#define APP_STOP_SIGNAL_H

#include "os/signal.h"

#define stop_on_signals os_catch_stop_signals
#define stop_become_server os_catch_server_signals
#define stop_requested os_stop_requested

#endif
