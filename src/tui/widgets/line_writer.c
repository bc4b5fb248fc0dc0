#include "tui/widgets/line_writer.h"

#include "console/text/text_width.h"

const char *glyph(const char *unicode, const char *ascii)
{
    return cells_ascii_only() ? ascii : unicode;
}

int text_columns(const char *text)
{
    return (int)cells_width(text);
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

pen pen_at(terminal *screen, area within, int line)
{
    bool inside = line >= 0 && line < within.height;
    return (pen){.screen = screen,
                 .x = within.x,
                 .y = within.y + line,
                 .end = within.x + (inside ? within.width : 0)};
}

int pen_room(const pen *self)
{
    return MAX(0, self->end - self->x);
}

void pen_text(pen *self, tone style, const char *text)
{
    if (pen_room(self) > 0)
        self->x += terminal_put(self->screen, self->x, self->y, style, text, pen_room(self));
}

void pen_printf(pen *self, tone style, const char *format, ...)
{
    buffer text = {0};
    BUFFER_PRINT_ARGUMENTS(&text, format);
    pen_text(self, style, buffer_text(&text));
    buffer_free(&text);
}

void pen_cell(pen *self, tone style, const char *text, int width, bool align_right)
{
    width = MIN(width, pen_room(self));
    if (width <= 0)
        return;
    terminal_put_fitted(self->screen, self->x, self->y, style, text, width, align_right);
    self->x += width;
}

void pen_skip(pen *self, int width)
{
    self->x += MAX(0, MIN(width, pen_room(self)));
}

void pen_fill(pen *self, tone style, const char *character)
{
    buffer text = {0};
    for (int i = pen_room(self); i > 0; i--)
        buffer_puts(&text, character);
    pen_text(self, style, buffer_text(&text));
    buffer_free(&text);
}

pen pen_split_end(pen *self, int width)
{
    pen tail = *self;
    self->end -= MIN(width, pen_room(self));
    tail.x = self->end;
    return tail;
}

void pen_at_end(pen *self, tone style, const char *text)
{
    if (!*text)
        return;
    pen end = pen_split_end(self, text_columns(text) + PEN_END_GAP);
    pen_cell(&end, style, text, pen_room(&end), true);
}

void pen_figure(pen *self, const char *label, tone style, const char *value, int gap)
{
    if (text_columns(label) + 1 + text_columns(value) > pen_room(self))
        return;
    pen_text(self, TONE_LABEL, label);
    pen_skip(self, 1);
    pen_text(self, style, value);
    pen_skip(self, gap);
}

void pen_rule(pen *self, const char *title)
{
    const char *dash = glyph("─", "-");
    pen_text(self, TONE_FAINT, dash);
    pen_printf(self, TONE_TITLE, " %s", title);
    pen_skip(self, 1);
    pen_fill(self, TONE_FAINT, dash);
}
