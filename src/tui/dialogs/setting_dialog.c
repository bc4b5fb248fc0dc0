#include "tui/dialogs/setting_dialog.h"

#include "tui/commands/commands.h"
#include "tui/commands/complete.h"
#include "tui/commands/sending.h"
#include "tui/dialogs/dialog.h"
#include "tui/dialogs/prompt.h"

enum { VISIBLE_CHOICES = 9 };

typedef struct setting_dialog {
    modal base;
    char setting[PT_MAX_NAME + 1];
    uint64_t incarnation;
    words choices;
    size_t cursor, top;
} setting_dialog;

/* A value's index in complete_choices(); -1 if it is unknown. */
static int64_t position_of(const pt_value *value)
{
    return value->kind == PT_BOOL   ? value->as.flag
           : value->kind == PT_ENUM ? value->as.integer
                                    : -1;
}

static void choose(dashboard *self, size_t position)
{
    setting_dialog *dialog = (setting_dialog *)self->modal;
    char *line[] = {"set", dialog->setting, dialog->choices.items[position]};
    admin_command wanted = {.line = {.items = line, .count = COUNT(line)},
                            .incarnation = dialog->incarnation};
    commands_send(self, &wanted, text_printf("set %s %s", line[1], line[2]).text);
    dashboard_set_modal(self, NULL);
}

static void press(dashboard *self, keystroke key)
{
    setting_dialog *dialog = (setting_dialog *)self->modal;
    size_t count = dialog->choices.count;
    if (key == PRESS_ESC || key == 'q')
        dashboard_set_modal(self, NULL);
    else if (key == PRESS_ENTER)
        choose(self, dialog->cursor);
    else if (key >= '1' && key <= '9' && key - '1' < count)
        choose(self, key - '1');
    else if (key == PRESS_DOWN || key == PRESS_TAB || key == 'j')
        dialog->cursor = (dialog->cursor + 1) % count;
    else if (key == PRESS_UP || key == PRESS_BACK_TAB || key == 'k')
        dialog->cursor = (dialog->cursor + count - 1) % count;
}

static void draw_choice(dashboard *self, const setting_def *setting, size_t position,
                        line_writer line)
{
    const setting_dialog *dialog = (const setting_dialog *)self->modal;
    bool chosen = position == dialog->cursor;
    tone style = chosen ? TONE_SELECTED : TONE_TEXT;
    dashboard_add_clickable(self, &line, line.end, choose, position);
    line_writer_printf(&line, style, "%s %zu  %s", chosen ? ">" : " ", position + 1,
                       dialog->choices.items[position]);
    if (setting && position_of(&setting->value) == (int64_t)position)
        line_writer_text(&line, style, "  (now)");
    if (setting && position_of(&setting->pending) == (int64_t)position)
        line_writer_printf(&line, style, "  (%s)", setting->when ? setting->when : "pending");
    line_writer_fill(line, style, " ");
}

static void write_contents(dashboard *self, scroll_text *out)
{
    setting_dialog *dialog = (setting_dialog *)self->modal;
    const setting_def *setting = mirror_find_setting(dashboard_live(self), dialog->setting);
    size_t count = dialog->choices.count;
    scroll_text_line(out);
    if (setting && setting->help && *setting->help) {
        scroll_text_printf(out, TONE_TEXT, "%s", setting->help);
        scroll_text_line(out);
    }
    dialog->top = layout_scroll(dialog->top, dialog->cursor, count, VISIBLE_CHOICES);
    for (size_t i = dialog->top; i < MIN(count, dialog->top + VISIBLE_CHOICES); i++)
        draw_choice(self, setting, i, scroll_text_line(out));
    scroll_text_line(out);
}

static void draw(dashboard *self, area body, area footer)
{
    line_writer hints = line_writer_at(footer, footer.height - 1);
    buffer title = {0};
    buffer_puts(&title, "Set ");
    format_label(&title, ((setting_dialog *)self->modal)->setting);
    buffer_printf(&title, " in %s", dashboard_live(self)->session);
    dialog_draw(self, text_from(&title).text, body, write_contents);
    line_writer_hint(&hints, "Up/Down", "Choose");
    line_writer_hint(&hints, "Enter", "Set");
    line_writer_hint(&hints, "Esc", "Cancel");
}

static void release(dashboard *self)
{
    words_free(&((setting_dialog *)self->modal)->choices);
}

/* A boolean opens on its other value, so that Enter flips it. */
static size_t first_choice(const setting_def *setting, size_t count)
{
    int64_t position =
        position_of(setting->pending.kind == PT_NONE ? &setting->value : &setting->pending);
    if (position < 0 || (uint64_t)position >= count)
        return 0;
    return (size_t)(setting->field.kind == PT_BOOL ? !position : position);
}

void setting_dialog_open(dashboard *self, const char *name)
{
    if (!commands_may_set(self, name))
        return;
    const session_mirror *live = dashboard_live(self);
    const setting_def *setting = mirror_find_setting(live, name);
    words choices = complete_choices(setting);
    if (choices.count == 0) {
        prompt_open_command(self, text_printf("set %s ", name).text);
        return;
    }
    setting_dialog *dialog = xmalloc(sizeof *dialog);
    *dialog = (setting_dialog){
        .base = {.press = press, .draw = draw, .release = release, .dims_body = true},
        .incarnation = live->incarnation,
        .choices = choices,
        .cursor = first_choice(setting, choices.count)};
    text_copy(dialog->setting, sizeof dialog->setting, setting->field.name);
    dashboard_set_modal(self, &dialog->base);
}
