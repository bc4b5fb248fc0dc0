#include "tui/widgets/scroll_text.h"

#include <string.h>

#include "console/text/text_width.h"
#include "tui/widgets/layout.h"

line_writer page_line(page *self)
{
    return line_writer_at(self->screen, self->within, self->lines++ - self->top);
}

void page_heading(page *self, const char *title)
{
    self->lines += self->lines > 0;
    line_writer line = page_line(self);
    line_writer_rule(&line, title);
}

/* Starts on `line`, which is the latest, and goes on below with the same indent. */
static void wrap(page *self, line_writer line, int indent, tone style, const char *text)
{
    buffer safe = {0};
    text_append_printable(&safe, text);
    for (const char *rest = buffer_text(&safe); *rest;) {
        size_t size = layout_break(rest, self->within.width - indent);
        line_writer_skip(&line, self->within.x + indent - line.x);
        line_writer_printf(&line, style, "%.*s", (int)size, rest);
        rest += size + strspn(rest + size, " ");
        if (*rest)
            line = page_line(self);
    }
    buffer_free(&safe);
}

void page_text(page *self, tone style, const char *text)
{
    wrap(self, page_line(self), 0, style, text);
}

int page_indent(const page *self)
{
    return MIN(self->label_width + 4, self->within.width / 2);
}

void page_entry(page *self, const char *label, tone style, const char *text)
{
    int indent = page_indent(self);
    line_writer line = page_line(self);
    line_writer_skip(&line, 2);
    line_writer_text(&line, TONE_LABEL, label);
    if (*text && text_columns(label) + 3 > indent)
        line = page_line(self);
    wrap(self, line, indent, style, text);
}

void page_take(page *self, const char *label, tone style, buffer *text)
{
    page_entry(self, label, style, buffer_text(text));
    buffer_free(text);
}

page *page_split(page *self, page *beside)
{
    if (self->within.width < PAGE_WIDE)
        return self;
    *beside = *self;
    beside->within = area_take_right(&self->within, self->within.width / 2);
    return beside;
}

void page_join(page *self, const page *beside)
{
    self->lines = MAX(self->lines, beside->lines);
    self->within.width = beside->within.x + beside->within.width - self->within.x;
}

int page_measure(const char *text, int width)
{
    page unseen = {.within = {.width = width}};
    page_text(&unseen, TONE_TEXT, text);
    return unseen.lines;
}

void page_block(terminal *screen, area within, tone style, const char *text)
{
    page out = {.screen = screen, .within = area_inset(within, 1)};
    for (int i = 0; i < within.height; i++) {
        line_writer line = line_writer_at(screen, within, i);
        line_writer_fill(&line, style, " ");
    }
    page_text(&out, style, text);
}
