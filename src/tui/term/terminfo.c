#include "tui/term/terminfo.h"

#include <curses.h>
#include <stdlib.h>
#include <term.h>
#include <unistd.h>

#include "app/xalloc.h"
#include "os/env.h"

static const char *capability(const char *name)
{
    const char *text = tigetstr(name);
    return text && (intptr_t)text != -1 ? text : "";
}

bool terminfo_check(pt_error *error)
{
    const char *name = os_getenv("TERM");
    int found = 0;
    bool known = name && *name && setupterm(name, STDOUT_FILENO, &found) == OK;
    bool capable = known && *capability("cup");
    if (known)
        del_curterm(cur_term);
    if (capable)
        return true;
    return fail(error, "the dashboard cannot draw with TERM=%s, which %s; try TERM=xterm-256color",
                name ? name : "", known ? "cannot move the cursor" : "this machine does not know");
}

static void add_key(key_sequence **end, const char *name, keystroke key)
{
    const char *text = capability(name);
    if (*text == PRESS_ESC)
        *(*end)++ = (key_sequence){.text = text + 1, .key = key};
}

key_sequence *terminfo_keys(void)
{
    enum { FUNCTION_KEYS = PRESS_F12 - PRESS_F1 + 1 };
    static const struct {
        const char *name;
        keystroke key;
    } named[] = {{.name = "kcuu1", .key = PRESS_UP},      {.name = "kcud1", .key = PRESS_DOWN},
                 {.name = "kcub1", .key = PRESS_LEFT},    {.name = "kcuf1", .key = PRESS_RIGHT},
                 {.name = "kpp", .key = PRESS_PAGE_UP},   {.name = "knp", .key = PRESS_PAGE_DOWN},
                 {.name = "khome", .key = PRESS_HOME},    {.name = "kend", .key = PRESS_END},
                 {.name = "kich1", .key = PRESS_INSERT},  {.name = "kdch1", .key = PRESS_DELETE},
                 {.name = "kcbt", .key = PRESS_BACK_TAB}, {.name = "kent", .key = PRESS_ENTER}};
    key_sequence *keys = xcalloc(COUNT(named) + FUNCTION_KEYS + 1, sizeof *keys);
    key_sequence *end = keys;
    for (size_t i = 0; i < COUNT(named); i++)
        add_key(&end, named[i].name, named[i].key);
    for (unsigned i = 0; i < FUNCTION_KEYS; i++) {
        char name[16];
        snprintf(name, sizeof name, "kf%u", i + 1);
        add_key(&end, name, PRESS_F1 + i);
    }
    return keys;
}

static buffer *collected; /* tputs() passes no context to its callback */

static int collect(int byte)
{
    buffer_append(collected, &(char){(char)byte}, 1);
    return byte;
}

void terminfo_append_reset(buffer *out)
{
    enum { PAST_LAST_LINE = 998 }; /* for a terminal with no alternate screen */
    collected = out;
    tputs(capability("sgr0"), 1, collect);
    tputs(tiparm(capability("cup"), PAST_LAST_LINE, 0), 1, collect);
    tputs(capability("cnorm"), 1, collect);
    tputs(capability("rmkx"), 1, collect);
    tputs(capability("rmcup"), 1, collect);
    collected = NULL;
}
