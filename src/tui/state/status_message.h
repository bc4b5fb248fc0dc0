/* The message at the foot of the screen: what the last command or key came to. */
#ifndef TUI_STATE_STATUS_MESSAGE_H
#define TUI_STATE_STATUS_MESSAGE_H

#include "tui/term/theme.h"

/* Zeroed, it is empty. */
typedef struct notice {
    buffer text;
    tone style;
    uint64_t expires_ms; /* 0 if it stays until it is cleared or replaced */
} notice;

/* Plain and good news goes away by itself; anything else stays. */
void notice_set(notice *self, tone style, const char *format, ...) PT_PRINTF(3, 4);
/* Also frees its memory. */
void notice_clear(notice *self);
/* True if that cleared it. */
bool notice_expire(notice *self, uint64_t now_ms);

#endif
