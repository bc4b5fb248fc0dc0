/* One line of text being typed, with the shell's usual editing keys and a history. */
#ifndef TUI_WIDGETS_EDITOR_H
#define TUI_WIDGETS_EDITOR_H

#include "base/words.h"
#include "tui/widgets/line_writer.h"

enum {
    EDITOR_MAX_TEXT = 1023,  /* bytes; what would not fit is not taken */
    EDITOR_MAX_HISTORY = 200 /* the oldest lines make way */
};

/* Zeroed, it is empty. */
typedef struct editor {
    char text[EDITOR_MAX_TEXT + 1];
    size_t caret; /* in bytes */
    bool full;    /* the last text that was put in did not all fit */
    words history;
    size_t steps_back;               /* into the history */
    char draft[EDITOR_MAX_TEXT + 1]; /* what was being typed before the first of those steps */
} editor;

void editor_set(editor *self, const char *text);
/* Replaces the text from `start` to the caret. */
void editor_replace(editor *self, size_t start, const char *text);
/* Keys that do not edit are ignored. */
void editor_press(editor *self, keystroke key);
/* Puts in at the caret as much as fits. */
void editor_paste(editor *self, const char *text);
/* Adds the line to the history. */
void editor_remember(editor *self);
void editor_free(editor *self);

/* Draws the part around the caret, and puts the terminal's cursor there. */
void editor_draw(const editor *self, line_writer *line);

#endif
