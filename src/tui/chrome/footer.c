#include "tui/chrome/footer.h"

#include <string.h>

enum { GAP = 2, LONGEST_NOTICE = 4, NARROW = 80 };

static int hint_width(const char *key, const char *label)
{
    return text_columns(key) + 1 + text_columns(label);
}

void footer_hint(line_writer *line, const char *key, const char *label)
{
    if (!*key || hint_width(key, label) > line_writer_room(line))
        return;
    line_writer_text(line, TONE_KEY, key);
    line_writer_skip(line, 1);
    line_writer_text(line, TONE_TEXT, label);
    line->x += GAP;
}

static void click_hint(dashboard *self, size_t number)
{
    controls[number].run(self, &controls[number]);
}

static void draw_control(dashboard *self, const control *shown, const char *label,
                         line_writer *line)
{
    line_writer start = *line;
    footer_hint(line, keymap_label(&self->keys, shown->name).text, label);
    dashboard_clickable(self, &start, line->x, click_hint, (size_t)(shown - controls));
}

static const char *label_of(const dashboard *self, const control *shown)
{
    if (shown->useful && !shown->useful(self, shown))
        return NULL;
    if (!self->past || strcmp(shown->name, "pause") != 0)
        return shown->hint;
    return self->client ? "Resume" : self->playback.playing ? "Pause" : "Play";
}

/* The columns that a control's hint takes, with the gap after it; 0 if it has none. */
static int room_for(const dashboard *self, const control *shown)
{
    const char *label = label_of(self, shown);
    return label ? hint_width(keymap_label(&self->keys, shown->name).text, label) + GAP : 0;
}

static int room_for_commands(const dashboard *self)
{
    int room = 0;
    for (const control *each = controls; each->name; each++)
        room += each->subject ? room_for(self, each) : 0;
    return room;
}

/* However narrow the screen is, the way out stays on it. Next come the help and the commands. */
static void draw_hints(dashboard *self, line_writer line)
{
    const control *quit = control_find("quit");
    const control *help = control_find("help");
    int end = line.end;
    line_writer_skip(&line, line_writer_room(&line) > NARROW);
    line_writer_split_end(&line, room_for(self, quit));
    if (self->showing != SHOWING_TABLE)
        draw_control(self, control_find("back"), "Back", &line);
    draw_control(self, help, help->hint, &line);
    int reserved = room_for_commands(self) - GAP;
    for (const control *each = controls; each->name; each++)
        if (each != quit && each != help && !each->subject && label_of(self, each) &&
            room_for(self, each) + reserved <= line_writer_room(&line))
            draw_control(self, each, label_of(self, each), &line);
    for (const control *each = controls; each->name; each++)
        if (each->subject && label_of(self, each))
            draw_control(self, each, each->hint, &line);
    line.end = end;
    draw_control(self, quit, quit->hint, &line);
}

int footer_height(const dashboard *self, int width)
{
    int lines = self->modal ? 1 : scroll_text_height(buffer_text(&self->message.text), width - 2);
    return MIN(lines, LONGEST_NOTICE) + 1;
}

void footer_draw(dashboard *self, area foot)
{
    draw_hints(self, line_writer_at(self->screen, area_take_bottom(&foot, 1), 0));
    scroll_text_block(self->screen, foot, self->message.style, buffer_text(&self->message.text));
}
