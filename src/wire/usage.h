/* A command's usage line, such as "PEER DURATION [REASON...]", read the same way everywhere. */
#ifndef WIRE_USAGE_H
#define WIRE_USAGE_H

#include "peertop/types.h"

typedef struct command_usage {
    bool takes_peer;      /* PEER comes first; it is required unless `least` is 0 */
    bool takes_reason;    /* an optional REASON comes straight after PEER */
    bool last_takes_rest; /* the last argument has "..." and takes all remaining words */
    size_t least, most;   /* how many arguments, counting PEER */
} command_usage;

/* `out` is zeroed after a failure. */
bool usage_parse(const char *text, command_usage *out, pt_error *error);
/* For a line that a session has already accepted. NULL or an invalid line gives no arguments. */
command_usage usage_of(const char *text);

#endif
