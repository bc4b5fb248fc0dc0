/* A command's usage line, such as "PEER DURATION [REASON...]", read the same way everywhere. */
#ifndef WIRE_USAGE_H
#define WIRE_USAGE_H

#include "peertop/types.h"

typedef struct command_usage {
    bool takes_peer;      /* first; it is needed unless `least` is 0 */
    bool takes_reason;    /* an optional one, straight after PEER */
    bool last_takes_rest; /* it has "..." */
    size_t least, most;   /* arguments, with PEER */
} command_usage;

/* `out` is zeroed after a failure. */
bool usage_parse(const char *text, command_usage *out, pt_error *error);
/* For a line that a session has already accepted. NULL, or a bad one, takes nothing. */
command_usage usage_of(const char *text);

#endif
