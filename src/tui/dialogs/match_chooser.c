#include "tui/dialogs/match_chooser.h"

#include "console/text/time_spec.h"

enum { KIND_WIDTH = 10 };

typedef struct match_chooser {
    modal base;
    size_t cursor, top, visible;
} match_chooser;

static void choose(dashboard *self, size_t position)
{
    dashboard_set_modal(self, NULL);
    if (position < self->find.search->matches.count)
        finding_show(self, position);
}

/* How many rows a key moves, up or down; 0 if it is not such a key. */
static int64_t rows_moved(const dashboard *self, keystroke key, size_t page)
{
    const struct {
        const char *action;
        int64_t rows;
    } moves[] = {{.action = "up", .rows = -1},
                 {.action = "down", .rows = 1},
                 {.action = "previous_match", .rows = -1},
                 {.action = "next_match", .rows = 1},
                 {.action = "page_up", .rows = -(int64_t)page},
                 {.action = "page_down", .rows = (int64_t)page},
                 {.action = "top", .rows = -FINDING_MAX_MATCHES},
                 {.action = "bottom", .rows = FINDING_MAX_MATCHES}};
    const binding *bound = keymap_find(&self->keys, key);
    for (size_t i = 0; bound && !bound->macro && i < COUNT(moves); i++)
        if (strcmp(bound->action->name, moves[i].action) == 0)
            return moves[i].rows;
    return 0;
}

static void press(dashboard *self, keystroke key)
{
    match_chooser *dialog = (match_chooser *)self->modal;
    int64_t last = (int64_t)self->find.search->matches.count - 1;
    int64_t moved = (int64_t)dialog->cursor + rows_moved(self, key, dialog->visible);
    if (key == PRESS_ESC || key == 'q')
        dashboard_set_modal(self, NULL);
    else if (key == PRESS_ENTER)
        choose(self, dialog->cursor);
    else
        dialog->cursor = (size_t)MAX(MIN(moved, last), 0);
}

static fixed_text time_of(const find_match *match)
{
    buffer text = {0};
    time_spec_format(&text, match->time_ms);
    return text_from(&text);
}

static void draw_match(dashboard *self, size_t position, int time_width, line_writer line)
{
    static const tone tones[] = {[SEVERITY_INFO] = TONE_TEXT,
                                 [SEVERITY_GOOD] = TONE_TEXT,
                                 [SEVERITY_WARNING] = TONE_WARNING,
                                 [SEVERITY_ERROR] = TONE_BAD};
    const find_match *match = &self->find.search->matches.items[position];
    bool chosen = position == ((const match_chooser *)self->modal)->cursor;
    tone quiet = chosen ? TONE_SELECTED : TONE_LABEL;
    dashboard_add_clickable(self, &line, line.end, choose, position);
    line_writer_text(&line, quiet, chosen ? "> " : "  ");
    line_writer_cell(&line, chosen ? TONE_SELECTED : TONE_FAINT, time_of(match).text,
                     time_width + 2, false);
    line_writer_cell(&line, quiet, match->kind, KIND_WIDTH, false);
    line_writer_text(&line, quiet, "  ");
    line_writer_cell(&line, chosen ? TONE_SELECTED : tones[match->level], match->text,
                     line_writer_room(&line), false);
}

static void draw_titles(line_writer line, int time_width)
{
    line_writer_cell(&line, TONE_HEADING, "  TIME", time_width + 4, false);
    line_writer_cell(&line, TONE_HEADING, "KIND", KIND_WIDTH + 2, false);
    line_writer_cell(&line, TONE_HEADING, "MATCH", line_writer_room(&line), false);
}

static void draw(dashboard *self, area body, area footer)
{
    match_chooser *dialog = (match_chooser *)self->modal;
    const finder *search = self->find.search;
    const match_list *found = &search->matches;
    buffer summary = {0};
    int time_width = 0;
    scroll_text_block(body, TONE_TEXT, "");
    line_writer title = line_writer_at(area_inset(area_take_top(&body, 1), 1), 0);
    line_writer_at_end(&title, TONE_LABEL, "%zu of %zu", MIN(dialog->cursor + 1, found->count),
                       found->count);
    line_writer_text(&title, TONE_LABEL, "Find ");
    line_writer_text(&title, TONE_TITLE, search->query.reading);
    finding_describe(self, &summary);
    scroll_text_block(area_take_top(&body, scroll_text_height(buffer_text(&summary), body.width)),
                      found->overflowed ? TONE_WARNING : TONE_LABEL, buffer_text(&summary));
    buffer_free(&summary);
    area titles = area_take_top(&body, 1);
    dialog->visible = (size_t)MAX(body.height, 1);
    dialog->top = layout_scroll(dialog->top, dialog->cursor, found->count, dialog->visible);
    size_t end = MIN(found->count, dialog->top + dialog->visible);
    for (size_t i = dialog->top; i < end; i++)
        time_width = MAX(time_width, text_columns(time_of(&found->items[i]).text));
    draw_titles(line_writer_at(titles, 0), MAX(time_width, (int)strlen("TIME")));
    for (size_t i = dialog->top; i < end; i++)
        draw_match(self, i, time_width, line_writer_at(body, (int)(i - dialog->top)));
    line_writer hints = line_writer_at(footer, footer.height - 1);
    if (found->count > 0)
        line_writer_hint(&hints, "Enter", "Go there");
    line_writer_hint(&hints, "Esc", "Close");
}

void match_chooser_open(dashboard *self)
{
    if (!self->find.search) {
        dashboard_message(self, TONE_TEXT, "usage: find " FIND_USAGE);
        return;
    }
    ptrdiff_t shown = match_list_position(&self->find.search->matches, self->find.shown);
    match_chooser *dialog = xmalloc(sizeof *dialog);
    *dialog =
        (match_chooser){.base = {.press = press, .draw = draw}, .cursor = (size_t)MAX(shown, 0)};
    dashboard_set_modal(self, &dialog->base);
}
