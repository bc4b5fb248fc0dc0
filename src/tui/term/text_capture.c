#include "tui/term/text_capture.h"

#include "app/xalloc.h"
#include "console/text/text_width.h"
#include "os/safe_text.h"

typedef struct captured_text {
    int x, y, width;
    size_t number; /* keeps the sort stable */
    char *text;
} captured_text;

void text_capture_put(text_capture *self, int x, int y, const char *text)
{
    buffer safe = {0};
    int indent = (int)strspn(text, " ");
    text_append_safe(&safe, text + indent, false);
    while (safe.size > 0 && safe.data[safe.size - 1] == ' ')
        buffer_truncate(&safe, safe.size - 1);
    if (safe.size == 0) {
        buffer_free(&safe);
        return;
    }
    captured_text piece = {
        .x = x + indent, .y = y, .width = (int)text_width(safe.data), .number = self->count};
    piece.text = xcheck(buffer_take(&safe));
    *PUSH(self->pieces, self->count) = piece;
}

static int in_reading_order(const void *first, const void *second)
{
    const captured_text *a = first, *b = second;
    if (a->y != b->y)
        return a->y < b->y ? -1 : 1;
    if (a->x != b->x)
        return a->x < b->x ? -1 : 1;
    return (a->number > b->number) - (a->number < b->number);
}

void text_capture_finish(text_capture *self, buffer *out)
{
    int x = 0, y = 0;
    if (self->count > 1)
        qsort(self->pieces, self->count, sizeof *self->pieces, in_reading_order);
    for (captured_text *piece = self->pieces; piece < self->pieces + self->count; piece++) {
        for (; y < piece->y; y++, x = 0)
            buffer_puts(out, "\n");
        int gap = piece->x >= x ? piece->x - x : 1; /* the last piece was longer than its cell */
        buffer_printf(out, "%*s%s", gap, "", piece->text);
        x += gap + piece->width;
        free(piece->text);
    }
    free(self->pieces);
    *self = (text_capture){0};
}
