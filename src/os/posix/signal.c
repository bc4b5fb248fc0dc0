#include "app/stop_signal.h"

#include <signal.h>
#include <stdatomic.h>
#include <stddef.h>

static atomic_bool requested;
static atomic_uint hangups;

static void on_signal(int number)
{
    (void)number;
    requested = true;
}

static void count_hangup(int number)
{
    (void)number;
    hangups++;
}

void stop_on_signals(void)
{
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
    struct sigaction hangup;
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    sigaction(SIGHUP, NULL, &hangup);
    if (hangup.sa_handler != SIG_IGN) /* nohup has asked us to carry on */
        sigaction(SIGHUP, &action, NULL);
}

/* A program that we start would inherit SIG_IGN. */
static void do_nothing(int number)
{
    (void)number;
}

void stop_ignore_write_signals(void)
{
    struct sigaction action = {.sa_handler = do_nothing, .sa_flags = SA_RESTART};
    sigaction(SIGPIPE, &action, NULL);
    sigaction(SIGXFSZ, &action, NULL);
}

void stop_become_server(void)
{
    struct sigaction action = {.sa_handler = count_hangup, .sa_flags = SA_RESTART};
    sigaction(SIGHUP, &action, NULL);
    stop_ignore_write_signals();
}

bool stop_requested(void)
{
    return requested;
}

unsigned stop_hangups(void)
{
    return hangups;
}
