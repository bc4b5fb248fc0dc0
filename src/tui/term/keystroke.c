#include "tui/term/keystroke.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "base/parse.h"
#include "base/suggest.h"
#include "base/text.h"
#include "base/util.h"

/* A key is written with the first of its names. The punctuation here means something else in INI.
 */
static const struct {
    const char *name;
    keystroke key;
} names[] = {
    {"Up", PRESS_UP},
    {"Down", PRESS_DOWN},
    {"Left", PRESS_LEFT},
    {"Right", PRESS_RIGHT},
    {"PgUp", PRESS_PAGE_UP},
    {"PageUp", PRESS_PAGE_UP},
    {"PgDn", PRESS_PAGE_DOWN},
    {"PageDown", PRESS_PAGE_DOWN},
    {"Home", PRESS_HOME},
    {"End", PRESS_END},
    {"Enter", PRESS_ENTER},
    {"Return", PRESS_ENTER},
    {"Esc", PRESS_ESC},
    {"Escape", PRESS_ESC},
    {"Tab", PRESS_TAB},
    {"Shift+Tab", PRESS_BACK_TAB},
    {"Backspace", PRESS_BACKSPACE},
    {"Insert", PRESS_INSERT},
    {"Delete", PRESS_DELETE},
    {"Space", ' '},
    {"Comma", ','},
    {"Semicolon", ';'},
    {"Hash", '#'},
    {"Quote", '"'},
    {"Apostrophe", '\''},
};

static bool parse_control(char letter, keystroke *out, pt_error *error)
{
    if (strchr("CHIJMZ", letter))
        return fail(error, "the terminal keeps Ctrl+%c for itself; choose another key", letter);
    *out = PRESS_CTRL(letter);
    return true;
}

static bool parse_name(const char *text, keystroke *out, pt_error *error)
{
    suggestion hint = {.typed = text};
    for (size_t i = 0; i < COUNT(names); i++) {
        *out = names[i].key;
        if (name_equal(text, names[i].name))
            return true;
        suggest(&hint, names[i].name);
    }
    return fail(error, "\"%s\" is not a key%s", text,
                hint.text[0] ? hint.text
                             : "; write one character, F1 to F12, Ctrl+LETTER, or a name such as "
                               "Enter, Space or PgUp");
}

bool keystroke_parse(const char *text, keystroke *out, pt_error *error)
{
    size_t size = strlen(text);
    uint64_t number;
    if (size > 0 && utf8_decode(text, size, out) == size && keystroke_is_text(*out))
        return true;
    if ((*text == 'F' || *text == 'f') && parse_uint(text + 1, &number) && number - 1 < 12) {
        *out = PRESS_F1 + (keystroke)number - 1;
        return true;
    }
    if (size == 6 && strncasecmp(text, "ctrl", 4) == 0 && strchr("+-", text[4]) &&
        isalpha((unsigned char)text[5]))
        return parse_control((char)toupper((unsigned char)text[5]), out, error);
    return parse_name(text, out, error);
}

void keystroke_write(buffer *out, keystroke key)
{
    char encoded[4];
    for (size_t i = 0; i < COUNT(names); i++) {
        if (names[i].key == key) {
            buffer_puts(out, names[i].name);
            return;
        }
    }
    if (key >= PRESS_F1)
        buffer_printf(out, "F%u", key - PRESS_F1 + 1);
    else if (key < ' ')
        buffer_printf(out, "Ctrl+%c", (int)key + '@');
    else
        buffer_append(out, encoded, utf8_encode(key, encoded));
}

bool keystroke_is_text(keystroke key)
{
    return key >= ' ' && key < PRESS_UP && (key < PRESS_BACKSPACE || key > 0x9f);
}
