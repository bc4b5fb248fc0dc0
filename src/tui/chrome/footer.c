#include "tui/chrome/footer.h"

#include "tui/chrome/hints.h"

enum { MAX_MESSAGE_LINES = 4 };

int footer_height(const dashboard *self, int width)
{
    int lines = self->modal ? 1 : scroll_text_height(buffer_text(&self->message), width);
    return MIN(lines, MAX_MESSAGE_LINES) + 1;
}

void footer_draw(dashboard *self, area footer)
{
    line_writer last = line_writer_at(area_take_bottom(&footer, 1), 0);
    scroll_text_block(footer, self->message_tone, buffer_text(&self->message));
    hints_draw(self, self->message.size ? (line_writer){0} : line_writer_at(footer, 0), last);
}
