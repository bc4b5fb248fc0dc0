/* The session behind `peertop demo`: a relay and its bots, on loopback and on one thread. */
#ifndef CLI_DEMO_DEMO_SESSION_H
#define CLI_DEMO_DEMO_SESSION_H

#include "cli/demo/demo_config.h"

typedef struct demo_session demo_session;

/* Consoles can connect as soon as this returns; the bots join shortly after. The thread blocks all
 * signals and prints nothing. */
demo_session *demo_session_start(const demo_flags *flags, pt_error *error);
/* "demo", or "demo-2" and so on if that is taken. */
const char *demo_session_name(const demo_session *demo);
/* How many bots join at the start. */
size_t demo_session_players(const demo_session *demo);
void demo_session_stop(demo_session *demo);

#endif
