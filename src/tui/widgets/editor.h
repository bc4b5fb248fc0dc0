/* A line editor, with the shell's usual editing keys and a history. */
#ifndef TUI_WIDGETS_EDITOR_H
#define TUI_WIDGETS_EDITOR_H

#include "base/words.h"
#include "tui/widgets/line_writer.h"

enum {
    EDITOR_MAX_TEXT = 1023,  /* in bytes; input that does not fit is dropped */
    EDITOR_MAX_HISTORY = 200 /* beyond this, the oldest lines are dropped */
};

/* A zeroed editor is empty. */
typedef struct editor {
    char text[EDITOR_MAX_TEXT + 1];
    size_t caret; /* in bytes */
    bool full;    /* the last insertion did not fit */
    words history;
    size_t steps_back;               /* which history entry is shown; 0 for none */
    char draft[EDITOR_MAX_TEXT + 1]; /* the typed line, while the history is shown */
} editor;

void editor_set(editor *self, const char *text);
/* Replaces the text from `start` to the caret. */
void editor_replace(editor *self, size_t start, const char *text);
/* Keys that do not edit are ignored. */
void editor_press(editor *self, keystroke key);
/* Inserts as much of the text as fits at the caret. */
void editor_paste(editor *self, const char *text);
/* Adds the line to the history. */
void editor_remember(editor *self);
void editor_free(editor *self);

/* Draws the part of the line around the caret, and puts the terminal's cursor there. */
void editor_draw(const editor *self, line_writer *line);

#endif
