#include "tui/widgets/line_writer.h"

#include <string.h>

line_writer line_writer_at(area within, int line)
{
    bool inside = line >= 0 && line < within.height;
    return (line_writer){.screen = within.screen,
                         .x = within.x,
                         .y = within.y + line,
                         .end = within.x + (inside ? within.width : 0)};
}

int line_writer_room(const line_writer *self)
{
    return MAX(0, self->end - self->x);
}

/* Without this, a line that is exactly full would look complete. */
static void mark_left_out(line_writer *self, tone style, const char *text)
{
    if (self->has_text && text[strspn(text, " ")])
        terminal_put(self->screen, self->end - 1, self->y, style, glyph("…", "~"), 1);
}

void line_writer_text(line_writer *self, tone style, const char *text)
{
    if (line_writer_room(self) == 0) {
        mark_left_out(self, style, text);
        return;
    }
    int taken = terminal_put(self->screen, self->x, self->y, style, text, line_writer_room(self));
    self->x += taken;
    self->has_text |= taken > 0;
}

void line_writer_printf(line_writer *self, tone style, const char *format, ...)
{
    buffer text = {0};
    BUFFER_PRINT_ARGUMENTS(&text, format);
    line_writer_text(self, style, buffer_text(&text));
    buffer_free(&text);
}

void line_writer_cell(line_writer *self, tone style, const char *text, int width, bool align_right)
{
    if (width > 0 && line_writer_room(self) == 0)
        mark_left_out(self, style, text);
    width = MIN(width, line_writer_room(self));
    if (width <= 0)
        return;
    self->has_text = true;
    terminal_put_fitted(self->screen, self->x, self->y, style, text, width, align_right);
    self->x += width;
}

void line_writer_skip(line_writer *self, int width)
{
    self->x += MAX(0, MIN(width, line_writer_room(self)));
}

void line_writer_fill(line_writer line, tone style, const char *character)
{
    buffer text = {0};
    for (int i = line_writer_room(&line); i > 0; i--)
        buffer_puts(&text, character);
    line_writer_text(&line, style, buffer_text(&text));
    buffer_free(&text);
}

line_writer line_writer_split_end(line_writer *self, int width)
{
    line_writer tail = *self;
    self->end -= MIN(width, line_writer_room(self));
    tail.x = self->end;
    tail.has_text = false;
    return tail;
}

void line_writer_at_end(line_writer *self, tone style, const char *format, ...)
{
    buffer text = {0};
    BUFFER_PRINT_ARGUMENTS(&text, format);
    line_writer end =
        line_writer_split_end(self, text_columns(buffer_text(&text)) + LINE_WRITER_GAP);
    line_writer_cell(&end, style, text_from(&text).text, line_writer_room(&end), true);
}

static bool draw_pair(line_writer *self, tone label_style, const char *label, tone style,
                      const char *value)
{
    if (text_columns(label) + 1 + text_columns(value) > line_writer_room(self))
        return false;
    line_writer_text(self, label_style, label);
    line_writer_skip(self, 1);
    line_writer_text(self, style, value);
    return true;
}

bool line_writer_labelled(line_writer *self, const char *label, tone style, const char *value,
                          int gap)
{
    if (!draw_pair(self, TONE_LABEL, label, style, value))
        return false;
    line_writer_skip(self, gap);
    return true;
}

void line_writer_hint(line_writer *self, const char *key, const char *label)
{
    if (*key && draw_pair(self, TONE_KEY, key, TONE_TEXT, label))
        self->x += LINE_WRITER_GAP; /* even past the end, which the footer moves afterwards */
}

void line_writer_rule(line_writer line, const char *title)
{
    const char *dash = glyph("─", "-");
    line_writer_text(&line, TONE_FAINT, dash);
    line_writer_printf(&line, TONE_TITLE, " %s", title);
    line_writer_skip(&line, 1);
    line_writer_fill(line, TONE_FAINT, dash);
}
