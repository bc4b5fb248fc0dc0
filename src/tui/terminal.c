#include "tui/terminal.h"

#include <curses.h>
#include <poll.h>
#include <stdlib.h>
#include <term.h>
#include <unistd.h>

#include "base/must.h"
#include "console/cells.h"
#include "tui/rescue.h"

#undef tone /* term.h names a modem capability so */

enum { ESCAPE_WAIT_MS = 25 };

struct terminal {
    SCREEN *screen;
    attr_t styles[TONE_COUNT];
    attr_t dimmed_styles[TONE_COUNT];
    bool dimmed;
    int cursor_x, cursor_y; /* negative while it is hidden */
    buffer text;
};

static attr_t attributes_of(const look *wanted)
{
    const attr_t by_bit[] = {A_BOLD, A_DIM, A_ITALIC, A_UNDERLINE, A_REVERSE};
    attr_t attributes = A_NORMAL;
    for (size_t bit = 0; bit < COUNT(by_bit); bit++)
        if (wanted->attributes & 1U << bit)
            attributes |= by_bit[bit];
    return attributes;
}

/* Colours 16 to 231 are a cube of red, green and blue. This keeps the strong parts of one. */
static short basic_color(int position)
{
    int red = position / 36, green = position / 6 % 6, blue = position % 6;
    int most = MAX(red, MAX(green, blue));
    return (short)((2 * red > most) * COLOR_RED + (2 * green > most) * COLOR_GREEN +
                   (2 * blue > most) * COLOR_BLUE);
}

static short nearest_color(short color)
{
    if (color < COLORS)
        return color;
    return (short)(color < 16 ? color - 8 : LOOK_DEFAULT_COLOR);
}

/* Text on the terminal's own background keeps its hue where there are few colours. */
static short text_color(const look *wanted)
{
    bool in_cube = wanted->color >= 16 && wanted->color < 232;
    if (in_cube && wanted->color >= COLORS && wanted->background == LOOK_DEFAULT_COLOR)
        return basic_color(wanted->color - 16);
    return nearest_color(wanted->color);
}

static bool start_colors(void)
{
    const char *unwanted = getenv("NO_COLOR");
    return !(unwanted && *unwanted) && has_colors() && start_color() == OK &&
           use_default_colors() == OK;
}

/* Where a background cannot be shown, reverse video stands in for it. */
static void prepare_styles(terminal *self, const theme *colors)
{
    bool colored = start_colors();
    for (int i = 0; i < TONE_COUNT; i++) {
        const look *wanted = &colors->looks[i];
        attr_t plain = attributes_of(wanted);
        if (wanted->background != LOOK_DEFAULT_COLOR)
            plain |= A_REVERSE;
        short background = nearest_color(wanted->background);
        bool paired = colored && (background >= 0 || wanted->background < 0) &&
                      init_pair((short)(i + 1), text_color(wanted), background) == OK;
        self->styles[i] = paired ? attributes_of(wanted) | COLOR_PAIR(i + 1) : plain;
        self->dimmed_styles[i] = (plain & ~A_BOLD) | A_DIM;
    }
}

static const char *capability(const char *name)
{
    const char *text = tigetstr(name);
    return text && (intptr_t)text != -1 ? text : "";
}

static void arm_rescue(const struct termios *modes, bool mouse)
{
    char *farewell =
        must(text_format("%s%s%s%s%s", mouse ? "\033[?1006;1000l" : "", capability("sgr0"),
                         capability("cnorm"), capability("rmkx"), capability("rmcup")));
    rescue_arm(modes, farewell);
    free(farewell);
}

/* Asks terminfo alone, so that a terminal that will not do is left untouched. */
static bool check_type(pt_error *error)
{
    const char *name = getenv("TERM");
    int found = 0;
    bool known = name && *name && setupterm(name, STDOUT_FILENO, &found) == OK;
    bool capable = known && *capability("cup");
    if (known)
        del_curterm(cur_term);
    return capable ||
           fail(error, "the dashboard cannot draw with TERM=%s, which %s; try TERM=xterm-256color",
                name ? name : "", known ? "cannot move the cursor" : "this machine does not know");
}

static SCREEN *start_curses(pt_error *error)
{
    if (!check_type(error))
        return NULL;
    SCREEN *screen = newterm(NULL, stdout, stdin);
    if (!screen)
        error_set(error, "curses could not take over the terminal");
    return screen;
}

terminal *terminal_open(const theme *colors, bool mouse, pt_error *error)
{
    struct termios modes;
    if (!isatty(STDOUT_FILENO) || tcgetattr(STDIN_FILENO, &modes) != 0) {
        error_set(error, "the dashboard needs a terminal; in a script, use \"peertop peers\"");
        return NULL;
    }
    SCREEN *screen = start_curses(error);
    if (!screen)
        return NULL;
    terminal *self = must(calloc(1, sizeof *self));
    self->screen = screen;
    mouse = mouse && mousemask(BUTTON1_PRESSED | BUTTON4_PRESSED | BUTTON5_PRESSED, NULL);
    arm_rescue(&modes, mouse);
    mouseinterval(0);
    cbreak();
    noecho();
    nonl();
    keypad(stdscr, TRUE);
    nodelay(stdscr, TRUE);
    if (!getenv("ESCDELAY"))
        set_escdelay(ESCAPE_WAIT_MS);
    prepare_styles(self, colors);
    return self;
}

void terminal_close(terminal *self)
{
    endwin();
    rescue_disarm();
    delscreen(self->screen);
    buffer_free(&self->text);
    free(self);
}

pt_socket terminal_socket(void)
{
    return STDIN_FILENO;
}

bool terminal_gone(void)
{
    struct pollfd probe = {.fd = STDIN_FILENO, .events = POLLIN};
    return poll(&probe, 1, 0) > 0 && (probe.revents & (POLLHUP | POLLERR | POLLNVAL));
}

static input read_mouse(void)
{
    MEVENT event;
    if (getmouse(&event) != OK)
        return (input){.kind = INPUT_OTHER};
    if (event.bstate & (BUTTON4_PRESSED | BUTTON5_PRESSED))
        return (input){.kind = INPUT_WHEEL,
                       .key = event.bstate & BUTTON4_PRESSED ? PRESS_UP : PRESS_DOWN};
    return (input){.kind = event.bstate & BUTTON1_PRESSED ? INPUT_CLICK : INPUT_OTHER,
                   .x = event.x,
                   .y = event.y};
}

static input read_special(wint_t code)
{
    static const struct {
        wint_t code;
        keystroke key;
    } specials[] = {
        {KEY_UP, PRESS_UP},
        {KEY_DOWN, PRESS_DOWN},
        {KEY_LEFT, PRESS_LEFT},
        {KEY_RIGHT, PRESS_RIGHT},
        {KEY_PPAGE, PRESS_PAGE_UP},
        {KEY_NPAGE, PRESS_PAGE_DOWN},
        {KEY_HOME, PRESS_HOME},
        {KEY_END, PRESS_END},
        {KEY_IC, PRESS_INSERT},
        {KEY_DC, PRESS_DELETE},
        {KEY_BTAB, PRESS_BACK_TAB},
        {KEY_ENTER, PRESS_ENTER},
        {KEY_BACKSPACE, PRESS_BACKSPACE},
    };
    if (code >= KEY_F(1) && code <= KEY_F(12))
        return (input){.key = PRESS_F1 + code - KEY_F(1)};
    for (size_t i = 0; i < COUNT(specials); i++)
        if (specials[i].code == code)
            return (input){.key = specials[i].key};
    return code == KEY_MOUSE ? read_mouse() : (input){.kind = INPUT_OTHER};
}

/* Call it after an Esc. The tail of a sequence that terminfo does not list would otherwise be taken
 * for keys, and some of those are commands. */
static bool skip_unknown_sequence(void)
{
    int next = getch();
    if (next != '[' && next != 'O') {
        if (next != ERR)
            ungetch(next);
        return false;
    }
    do
        next = getch();
    while (next >= ' ' && next < '@');
    return true;
}

bool terminal_read(input *out)
{
    wint_t code;
    untouchwin(stdscr); /* or reading would show a picture that is about to be replaced */
    int got = get_wch(&code);
    if (got == KEY_CODE_YES)
        *out = read_special(code);
    else if (got == OK && code == PRESS_ESC && skip_unknown_sequence())
        *out = (input){.kind = INPUT_OTHER};
    else if (got == OK)
        *out = (input){.key = code == '\n' ? PRESS_ENTER : code == '\b' ? PRESS_BACKSPACE : code};
    return got != ERR;
}

area terminal_begin(terminal *self)
{
    erase();
    self->dimmed = false;
    terminal_place_cursor(self, -1, -1);
    return (area){.width = COLS, .height = LINES};
}

void terminal_dim(terminal *self, bool dimmed)
{
    self->dimmed = dimmed;
}

static void put_prepared(terminal *self, int x, int y, tone style)
{
    attrset((int)(self->dimmed ? self->dimmed_styles : self->styles)[style]);
    mvaddstr(y, x, buffer_text(&self->text));
    buffer_truncate(&self->text, 0);
}

void terminal_put_fitted(terminal *self, int x, int y, tone style, const char *text, int width,
                         bool align_right)
{
    cells_append_fitted(&self->text, text, (size_t)width, align_right);
    put_prepared(self, x, y, style);
}

int terminal_put(terminal *self, int x, int y, tone style, const char *text, int width)
{
    size_t taken = cells_append_cut(&self->text, text, (size_t)width);
    put_prepared(self, x, y, style);
    return (int)taken;
}

void terminal_place_cursor(terminal *self, int x, int y)
{
    self->cursor_x = x;
    self->cursor_y = y;
}

void terminal_show(terminal *self)
{
    bool visible = move(self->cursor_y, self->cursor_x) == OK;
    leaveok(stdscr, !visible);
    curs_set(visible);
    touchwin(stdscr);
    refresh();
}

void terminal_ring(void)
{
    beep();
}

void terminal_forget(void)
{
    clearok(curscr, TRUE);
}
