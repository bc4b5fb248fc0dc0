#include "tui/rescue.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/util.h"

static const int fatal_signals[] = {SIGQUIT, SIGILL,  SIGTRAP, SIGABRT, SIGBUS,  SIGFPE, SIGSEGV,
                                    SIGPIPE, SIGALRM, SIGUSR1, SIGUSR2, SIGXCPU, SIGXFSZ};

/* Prepared beforehand, because a handler may not call curses. */
static struct {
    struct termios modes;
    char farewell[256];
    struct sigaction previous[COUNT(fatal_signals)];
} saved;

static void on_fatal_signal(int number)
{
    ssize_t written = write(STDOUT_FILENO, saved.farewell, strlen(saved.farewell));
    (void)written;
    tcsetattr(STDIN_FILENO, TCSANOW, &saved.modes);
    rescue_disarm();
    raise(number);
}

void rescue_arm(const struct termios *modes, const char *farewell)
{
    struct sigaction action = {.sa_handler = on_fatal_signal};
    saved.modes = *modes;
    snprintf(saved.farewell, sizeof saved.farewell, "%s", farewell);
    for (size_t i = 0; i < COUNT(fatal_signals); i++) {
        sigaction(fatal_signals[i], NULL, &saved.previous[i]);
        if (saved.previous[i].sa_handler != SIG_IGN)
            sigaction(fatal_signals[i], &action, NULL);
    }
}

void rescue_disarm(void)
{
    for (size_t i = 0; i < COUNT(fatal_signals); i++)
        sigaction(fatal_signals[i], &saved.previous[i], NULL);
}
