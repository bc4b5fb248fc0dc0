/* Checks a console's command against its role and the command's usage, and runs the handler. */
#ifndef AGENT_ADMIN_DISPATCH_H
#define AGENT_ADMIN_DISPATCH_H

#include "agent/core/console_io.h"

/* Handles an ADMIN_RUN message. */
void dispatch_run(pt_agent *agent, console *from, message *in);

#endif
