#include "tui/state/status_message.h"

enum { NOTICE_LIFE_MS = 15000 };

void status_message_set(status_message *self, tone style, const char *format, ...)
{
    buffer_truncate(&self->text, 0);
    BUFFER_PRINT_ARGUMENTS(&self->text, format);
    self->style = style;
    self->expires_ms = style == TONE_TEXT || style == TONE_GOOD ? pt_now_ms() + NOTICE_LIFE_MS : 0;
}

void status_message_clear(status_message *self)
{
    buffer_free(&self->text);
    self->expires_ms = 0;
}

bool status_message_expire(status_message *self, uint64_t now_ms)
{
    bool due = self->expires_ms && now_ms >= self->expires_ms;
    if (due)
        status_message_clear(self);
    return due;
}
