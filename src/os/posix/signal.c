#include "os/signal.h"

#include <signal.h>
#include <stdatomic.h>
#include <stddef.h>

static atomic_bool requested;
static atomic_uint hangups;
static sigset_t ignored_at_start;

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

static void catch_signal(int number, void (*handler)(int number))
{
    struct sigaction earlier;
    sigaction(number, &(struct sigaction){.sa_handler = handler, .sa_flags = SA_RESTART}, &earlier);
    if (earlier.sa_handler == SIG_IGN)
        sigaddset(&ignored_at_start, number);
}

void os_restore_ignored_signals(void)
{
    for (int number = 1; number < NSIG; number++)
        if (sigismember(&ignored_at_start, number) == 1)
            signal(number, SIG_IGN);
}

void os_catch_stop_signals(void)
{
    struct sigaction hangup;
    catch_signal(SIGINT, request_stop);
    catch_signal(SIGTERM, request_stop);
    sigaction(SIGHUP, NULL, &hangup);
    if (hangup.sa_handler != SIG_IGN) /* nohup sets SIG_IGN */
        catch_signal(SIGHUP, request_stop);
}

/* Used instead of SIG_IGN, which child processes would inherit. */
static void do_nothing(int number)
{
    (void)number;
}

void os_catch_server_signals(void)
{
    catch_signal(SIGHUP, count_hangup);
    catch_signal(SIGPIPE, do_nothing);
    catch_signal(SIGXFSZ, do_nothing);
}

bool os_stop_requested(void)
{
    return requested;
}

unsigned os_hangup_count(void)
{
    return hangups;
}
