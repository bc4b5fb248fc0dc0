#include "tui/widgets/editor.h"

#include <stdlib.h>
#include <string.h>

#include "app/xalloc.h"
#include "base/text.h"

static bool is_continuation_byte(char byte)
{
    return (byte & 0xc0) == 0x80;
}

static size_t char_before(const char *text, size_t at)
{
    while (at > 0 && is_continuation_byte(text[--at]))
        continue;
    return at;
}

static size_t char_after(const char *text, size_t at)
{
    while (text[at] && is_continuation_byte(text[++at]))
        continue;
    return at;
}

static size_t word_before(const char *text, size_t at)
{
    while (at > 0 && text[at - 1] == ' ')
        at--;
    while (at > 0 && text[at - 1] != ' ')
        at--;
    return at;
}

static void splice_text(editor *self, size_t start, size_t end, const char *text, size_t size)
{
    size_t tail = strlen(self->text + end);
    self->full = start + size + tail > EDITOR_MAX_TEXT;
    if (self->full)
        return;
    memmove(self->text + start + size, self->text + end, tail + 1);
    memcpy(self->text + start, text, size);
    self->caret = start + size;
}

void editor_set(editor *self, const char *text)
{
    self->caret = text_copy(self->text, sizeof self->text, text);
    self->full = false;
    self->steps_back = 0;
}

void editor_replace(editor *self, size_t start, const char *text)
{
    splice_text(self, start, self->caret, text, strlen(text));
}

static void recall(editor *self, size_t steps_back)
{
    const words *past = &self->history;
    if (steps_back > past->count)
        return;
    if (self->steps_back == 0)
        memcpy(self->draft, self->text, sizeof self->draft);
    editor_set(self, steps_back ? past->items[past->count - steps_back] : self->draft);
    self->steps_back = steps_back;
}

void editor_press(editor *self, keystroke key)
{
    const char *text = self->text;
    size_t caret = self->caret;
    char typed[4];
    if (keystroke_is_text(key))
        splice_text(self, caret, caret, typed, utf8_encode(key, typed));
    else if (key == PRESS_LEFT || key == PRESS_CTRL('B'))
        self->caret = char_before(text, caret);
    else if (key == PRESS_RIGHT || key == PRESS_CTRL('F'))
        self->caret = char_after(text, caret);
    else if (key == PRESS_HOME || key == PRESS_CTRL('A'))
        self->caret = 0;
    else if (key == PRESS_END || key == PRESS_CTRL('E'))
        self->caret = strlen(text);
    else if (key == PRESS_BACKSPACE)
        editor_replace(self, char_before(text, caret), "");
    else if (key == PRESS_DELETE || key == PRESS_CTRL('D'))
        splice_text(self, caret, char_after(text, caret), "", 0);
    else if (key == PRESS_CTRL('W'))
        editor_replace(self, word_before(text, caret), "");
    else if (key == PRESS_CTRL('U'))
        editor_replace(self, 0, "");
    else if (key == PRESS_CTRL('K'))
        splice_text(self, caret, strlen(text), "", 0);
    else if (key == PRESS_UP || key == PRESS_CTRL('P'))
        recall(self, self->steps_back + 1);
    else if ((key == PRESS_DOWN || key == PRESS_CTRL('N')) && self->steps_back > 0)
        recall(self, self->steps_back - 1);
}

void editor_paste(editor *self, const char *text)
{
    char part[EDITOR_MAX_TEXT + 1];
    if (self->full) /* otherwise a later part of a long paste could fit after a dropped one */
        return;
    size_t size = text_copy(part, sizeof part - strlen(self->text), text);
    editor_replace(self, self->caret, part);
    self->full = size < strlen(text);
}

void editor_remember(editor *self)
{
    words *past = &self->history;
    self->steps_back = 0;
    if (!*self->text || (past->count && strcmp(past->items[past->count - 1], self->text) == 0))
        return;
    if (past->count == EDITOR_MAX_HISTORY) {
        free(past->items[0]);
        memmove(past->items, past->items + 1, --past->count * sizeof *past->items);
    }
    xcheck_ok(words_add(past, self->text));
}

void editor_free(editor *self)
{
    words_free(&self->history);
}

static int columns_between(const char *text, size_t start, size_t end)
{
    char part[EDITOR_MAX_TEXT + 1];
    text_clean(part, sizeof part, text + start, end - start);
    return text_columns(part);
}

void editor_draw(const editor *self, line_writer *line)
{
    size_t start = self->caret;
    int width = 0;
    if (self->full)
        line_writer_at_end(line, TONE_WARNING, "(line is full)");
    while (start > 0) {
        size_t earlier = char_before(self->text, start);
        int wider = columns_between(self->text, earlier, self->caret);
        if (wider >= line_writer_room(line) - 1)
            break;
        start = earlier;
        width = wider;
    }
    terminal_place_cursor(line->screen, line->x + width, line->y);
    line_writer_text(line, TONE_TEXT, self->text + start);
}
