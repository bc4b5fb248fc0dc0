#include "tui/term/key_sequences.h"

#include <stdlib.h>
#include <string.h>

#include "base/util.h"

#define PRESS_F(number) (PRESS_F1 + (number)-1)

/* clang-format off */
static const key_sequence common[] = {
    /* xterm and those that follow it, in both of its cursor modes */
    {"[A", PRESS_UP}, {"[B", PRESS_DOWN}, {"[C", PRESS_RIGHT}, {"[D", PRESS_LEFT},
    {"OA", PRESS_UP}, {"OB", PRESS_DOWN}, {"OC", PRESS_RIGHT}, {"OD", PRESS_LEFT},
    {"[H", PRESS_HOME}, {"[F", PRESS_END}, {"OH", PRESS_HOME}, {"OF", PRESS_END},
    {"[2~", PRESS_INSERT}, {"[3~", PRESS_DELETE}, {"[5~", PRESS_PAGE_UP}, {"[6~", PRESS_PAGE_DOWN},
    {"[Z", PRESS_BACK_TAB},
    {"OP", PRESS_F(1)}, {"OQ", PRESS_F(2)}, {"OR", PRESS_F(3)}, {"OS", PRESS_F(4)},
    {"[15~", PRESS_F(5)}, {"[17~", PRESS_F(6)}, {"[18~", PRESS_F(7)}, {"[19~", PRESS_F(8)},
    {"[20~", PRESS_F(9)}, {"[21~", PRESS_F(10)}, {"[23~", PRESS_F(11)}, {"[24~", PRESS_F(12)},
    /* tmux, screen, PuTTY and rxvt */
    {"[1~", PRESS_HOME}, {"[4~", PRESS_END}, {"[7~", PRESS_HOME}, {"[8~", PRESS_END},
    {"[11~", PRESS_F(1)}, {"[12~", PRESS_F(2)}, {"[13~", PRESS_F(3)}, {"[14~", PRESS_F(4)},
    /* the Linux console */
    {"[[A", PRESS_F(1)}, {"[[B", PRESS_F(2)}, {"[[C", PRESS_F(3)}, {"[[D", PRESS_F(4)},
    {"[[E", PRESS_F(5)},
    /* the numeric keypad in application mode */
    {"OM", PRESS_ENTER}, {"Oj", '*'}, {"Ok", '+'}, {"Ol", ','}, {"Om", '-'}, {"On", '.'},
    {"Oo", '/'}, {"OX", '='}, {"Op", '0'}, {"Oq", '1'}, {"Or", '2'}, {"Os", '3'}, {"Ot", '4'},
    {"Ou", '5'}, {"Ov", '6'}, {"Ow", '7'}, {"Ox", '8'}, {"Oy", '9'},
    {0},
};
/* clang-format on */

/* The terminal counts columns and lines from 1. */
static input mouse_press(long button, long column, long line)
{
    enum { LEFT = 0, WHEEL_UP = 64, WHEEL_DOWN = 65, MODIFIERS = 4 | 8 | 16, FARTHEST = 0xffff };
    button &= ~MODIFIERS;
    if (button == WHEEL_UP || button == WHEEL_DOWN)
        return (input){.kind = INPUT_WHEEL, .key = button == WHEEL_UP ? PRESS_UP : PRESS_DOWN};
    if (button != LEFT || MIN(column, line) < 1 || MAX(column, line) > FARTHEST)
        return (input){.kind = INPUT_OTHER};
    return (input){.kind = INPUT_CLICK, .x = (int)column - 1, .y = (int)line - 1};
}

/* BUTTON;COLUMN;LINE, and then M for a press or m for a release. */
static input read_sgr_mouse(const char *text)
{
    long numbers[3];
    for (size_t i = 0; i < COUNT(numbers); i++) {
        char *end;
        numbers[i] = strtol(text, &end, 10);
        if (end == text || *end != ";;M"[i])
            return (input){.kind = INPUT_OTHER};
        text = end + 1;
    }
    return mouse_press(numbers[0], numbers[1], numbers[2]);
}

static const key_sequence *find(const key_sequence *rows, const char *text)
{
    for (; rows && rows->text; rows++)
        if (strcmp(rows->text, text) == 0)
            return rows;
    return NULL;
}

input key_sequence_read(const char *text, const key_sequence *more)
{
    const unsigned char *bytes = (const unsigned char *)text;
    if (strncmp(text, "[<", 2) == 0)
        return read_sgr_mouse(text + 2);
    if (strncmp(text, "[M", 2) == 0 && strlen(text) == 5)
        return mouse_press(bytes[2] - ' ', bytes[3] - ' ', bytes[4] - ' ');
    const key_sequence *known = find(common, text);
    if (!known)
        known = find(more, text);
    return known ? (input){.key = known->key} : (input){.kind = INPUT_OTHER};
}
