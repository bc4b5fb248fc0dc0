/* Turns what is typed or pressed at the dashboard into a command, to send or to confirm. */
#ifndef TUI_COMMANDS_COMMANDS_H
#define TUI_COMMANDS_COMMANDS_H

#include "tui/state/dashboard.h"

/* A destructive command, or one for many peers, that has passed its checks, and needs confirming
 * before it is sent. */
typedef struct pending_command {
    char *label; /* such as "kick Mika (id 7)"; NULL if no command is pending */
    admin_command command;
    batch *batch; /* for many peers; it then holds the command */
    pt_id peer;   /* 0 if it names no peer in the session */
    bool is_host;
    bool takes_reason; /* a reason may be added */
    bool asks_reason;  /* and it is all that the command could have after its PEER */
} pending_command;

/* Each runs its command unless that needs confirming. Pass the result to confirm_if_pending(). */
pending_command commands_run_line(dashboard *self, const char *line);
pending_command commands_run_macro(dashboard *self, const profile_macro *macro);
pending_command commands_run_on_selected(dashboard *self, const char *command);

/* Whether this setting can be changed now. If not, the status message says why. */
bool commands_may_set(dashboard *self, const char *setting);

#endif
