#include "os/signal.h"

#include <signal.h>
#include <stdatomic.h>
#include <stddef.h>

static atomic_bool requested;
static atomic_uint hangups;

static void request_stop(int number)
{
    (void)number;
    requested = true;
}

static void count_hangup(int number)
{
    (void)number;
    hangups++;
}

void os_catch_stop_signals(void)
{
    struct sigaction action = {.sa_handler = request_stop, .sa_flags = SA_RESTART};
    struct sigaction hangup;
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    sigaction(SIGHUP, NULL, &hangup);
    if (hangup.sa_handler != SIG_IGN) /* nohup sets SIG_IGN */
        sigaction(SIGHUP, &action, NULL);
}

/* Used instead of SIG_IGN, which child processes would inherit. */
static void do_nothing(int number)
{
    (void)number;
}

void os_catch_server_signals(void)
{
    struct sigaction action = {.sa_handler = count_hangup, .sa_flags = SA_RESTART};
    sigaction(SIGHUP, &action, NULL);
    action.sa_handler = do_nothing;
    sigaction(SIGPIPE, &action, NULL);
    sigaction(SIGXFSZ, &action, NULL);
}

bool os_stop_requested(void)
{
    return requested;
}

unsigned os_hangup_count(void)
{
    return hangups;
}
