#include "tui/widgets/line_writer.h"

#include "console/text/text_width.h"

const char *glyph(const char *unicode, const char *ascii)
{
    return text_ascii_only() ? ascii : unicode;
}

int text_columns(const char *text)
{
    return (int)text_width(text);
}

area area_take_top(area *from, int lines)
{
    area taken = *from;
    taken.height = MAX(0, MIN(lines, from->height));
    from->y += taken.height;
    from->height -= taken.height;
    return taken;
}

area area_take_bottom(area *from, int lines)
{
    area taken = *from;
    *from = area_take_top(&taken, from->height - lines);
    return taken;
}

area area_take_right(area *from, int width)
{
    enum { GUTTER = 3 };
    area taken = *from;
    taken.width = MIN(width, from->width);
    taken.x += from->width - taken.width;
    from->width = MAX(0, from->width - taken.width - GUTTER);
    return taken;
}

area area_inset(area whole, int margin)
{
    whole.x += margin;
    whole.width = MAX(0, whole.width - 2 * margin);
    return whole;
}

line_writer line_writer_at(terminal *screen, area within, int line)
{
    bool inside = line >= 0 && line < within.height;
    return (line_writer){.screen = screen,
                         .x = within.x,
                         .y = within.y + line,
                         .end = within.x + (inside ? within.width : 0)};
}

int line_writer_room(const line_writer *self)
{
    return MAX(0, self->end - self->x);
}

void line_writer_text(line_writer *self, tone style, const char *text)
{
    if (line_writer_room(self) > 0)
        self->x +=
            terminal_put(self->screen, self->x, self->y, style, text, line_writer_room(self));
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
    width = MIN(width, line_writer_room(self));
    if (width <= 0)
        return;
    terminal_put_fitted(self->screen, self->x, self->y, style, text, width, align_right);
    self->x += width;
}

void line_writer_skip(line_writer *self, int width)
{
    self->x += MAX(0, MIN(width, line_writer_room(self)));
}

void line_writer_fill(line_writer *self, tone style, const char *character)
{
    buffer text = {0};
    for (int i = line_writer_room(self); i > 0; i--)
        buffer_puts(&text, character);
    line_writer_text(self, style, buffer_text(&text));
    buffer_free(&text);
}

line_writer line_writer_split_end(line_writer *self, int width)
{
    line_writer tail = *self;
    self->end -= MIN(width, line_writer_room(self));
    tail.x = self->end;
    return tail;
}

void line_writer_at_end(line_writer *self, tone style, const char *text)
{
    if (!*text)
        return;
    line_writer end = line_writer_split_end(self, text_columns(text) + LINE_WRITER_GAP);
    line_writer_cell(&end, style, text, line_writer_room(&end), true);
}

void line_writer_labelled(line_writer *self, const char *label, tone style, const char *value,
                          int gap)
{
    if (text_columns(label) + 1 + text_columns(value) > line_writer_room(self))
        return;
    line_writer_text(self, TONE_LABEL, label);
    line_writer_skip(self, 1);
    line_writer_text(self, style, value);
    line_writer_skip(self, gap);
}

void line_writer_hint(line_writer *self, const char *key, const char *label)
{
    if (!*key || text_columns(key) + 1 + text_columns(label) > line_writer_room(self))
        return;
    line_writer_text(self, TONE_KEY, key);
    line_writer_skip(self, 1);
    line_writer_text(self, TONE_TEXT, label);
    self->x += LINE_WRITER_GAP;
}

void line_writer_rule(line_writer *self, const char *title)
{
    const char *dash = glyph("─", "-");
    line_writer_text(self, TONE_FAINT, dash);
    line_writer_printf(self, TONE_TITLE, " %s", title);
    line_writer_skip(self, 1);
    line_writer_fill(self, TONE_FAINT, dash);
}
