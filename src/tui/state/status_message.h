/* The message at the foot of the screen: what the last command or key came to. */
#ifndef TUI_STATE_STATUS_MESSAGE_H
#define TUI_STATE_STATUS_MESSAGE_H

#include "tui/term/theme.h"

/* Zeroed, it is empty. */
typedef struct status_message {
    buffer text;
    tone style;
    uint64_t expires_ms; /* 0 if it stays until it is cleared or replaced */
} status_message;

/* Plain and good news goes away by itself; anything else stays. */
void status_message_set(status_message *self, tone style, const char *format, ...) PT_PRINTF(3, 4);
/* Also frees its memory. */
void status_message_clear(status_message *self);
/* True if that cleared it. */
bool status_message_expire(status_message *self, uint64_t now_ms);

#endif
