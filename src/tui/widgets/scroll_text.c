#include "tui/widgets/scroll_text.h"

#include <string.h>

line_writer scroll_text_line(scroll_text *self)
{
    return line_writer_at(self->within, self->lines++ - self->top);
}

void scroll_text_heading(scroll_text *self, const char *format, ...)
{
    buffer title = {0};
    BUFFER_PRINT_ARGUMENTS(&title, format);
    self->lines += self->lines > 0;
    line_writer line = scroll_text_line(self);
    if (self->plain)
        line_writer_text(&line, TONE_TITLE, buffer_text(&title));
    else
        line_writer_rule(line, buffer_text(&title));
    buffer_free(&title);
}

/* Starts on `line`, the last one added, and continues on new lines with the same indent. */
static void wrap(scroll_text *self, line_writer line, int indent, tone style, const char *text)
{
    if (self->plain) {
        line_writer_skip(&line, self->within.x + indent - line.x);
        line_writer_text(&line, style, text);
        return;
    }
    buffer safe = {0};
    text_append_cut(&safe, text, SIZE_MAX);
    for (const char *rest = buffer_text(&safe); *rest;) {
        size_t size = layout_break(rest, self->within.width - indent);
        line_writer_skip(&line, self->within.x + indent - line.x);
        line_writer_printf(&line, style, "%.*s", (int)size, rest);
        rest += size + strspn(rest + size, " ");
        if (*rest)
            line = scroll_text_line(self);
    }
    buffer_free(&safe);
}

void scroll_text_printf(scroll_text *self, tone style, const char *format, ...)
{
    buffer text = {0};
    BUFFER_PRINT_ARGUMENTS(&text, format);
    wrap(self, scroll_text_line(self), 0, style, buffer_text(&text));
    buffer_free(&text);
}

int scroll_text_indent(const scroll_text *self)
{
    return MIN(self->label_width + 4, self->within.width / 2);
}

void scroll_text_entry(scroll_text *self, const char *label, tone style, const char *text)
{
    int indent = scroll_text_indent(self);
    line_writer line = scroll_text_line(self);
    line_writer_skip(&line, 2);
    line_writer_text(&line, TONE_LABEL, label);
    if (*text && text_columns(label) + 3 > indent)
        line = scroll_text_line(self);
    wrap(self, line, indent, style, text);
}

void scroll_text_take_entry(scroll_text *self, const char *label, tone style, buffer *text)
{
    scroll_text_entry(self, label, style, buffer_text(text));
    buffer_free(text);
}

scroll_text *scroll_text_split(scroll_text *self, scroll_text *beside)
{
    if (self->within.width < SCROLL_TEXT_WIDE)
        return self;
    *beside = *self;
    beside->within = area_take_right(&self->within, self->within.width / 2);
    return beside;
}

void scroll_text_join(scroll_text *self, const scroll_text *beside)
{
    self->lines = MAX(self->lines, beside->lines);
    self->within.width = beside->within.x + beside->within.width - self->within.x;
}

void scroll_text_block(area within, tone style, const char *text)
{
    scroll_text out = {.within = area_inset(within, 1)};
    for (int i = 0; i < within.height; i++)
        line_writer_fill(line_writer_at(within, i), style, " ");
    wrap(&out, scroll_text_line(&out), 0, style, text);
}

int scroll_text_height(const char *text, int width)
{
    scroll_text unseen = {.within = {.width = width - 2}};
    wrap(&unseen, scroll_text_line(&unseen), 0, TONE_TEXT, text);
    return unseen.lines;
}
