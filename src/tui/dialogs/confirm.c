#include "tui/dialogs/confirm.h"

#include <ctype.h>
#include <stdlib.h>

#include "base/parse.h"
#include "console/profile/reasons.h"
#include "tui/commands/batch_run.h"
#include "tui/commands/sending.h"
#include "tui/dialogs/ban_warning.h"
#include "tui/dialogs/dialog.h"
#include "tui/dialogs/player_record.h"
#include "tui/dialogs/results.h"
#include "tui/dialogs/target_list.h"

enum { FULL_HEIGHT = 16 };

typedef enum focus { FOCUS_REASON, FOCUS_NO, FOCUS_YES } focus;

typedef struct confirmation {
    modal base;
    pending_command pending;
    fixed_text question;
    editor reason;
    target_list targets; /* for a batch */
    size_t presets_seen; /* how often Up has chosen one */
    pt_error mistake;    /* in the reason */
    focus focused;
    bool is_brief; /* the screen is too short for the presets, the notes and blank lines */
} confirmation;

static bool add_reason(const dashboard *self, confirmation *dialog)
{
    pending_command *pending = &dialog->pending;
    admin_command *command = pending->batch ? &pending->batch->command : &pending->command;
    buffer text = {0};
    bool ok = reasons_expand(self->settings, dialog->reason.text, &text, &dialog->mistake);
    if (ok && text.size)
        xcheck_ok(words_add(&command->line, buffer_text(&text)));
    buffer_free(&text);
    return ok;
}

static void answer(dashboard *self, size_t choice)
{
    confirmation *dialog = (confirmation *)self->modal;
    if (choice != FOCUS_YES) {
        dashboard_message(self, TONE_TEXT, "%s: cancelled", dialog->pending.label);
        dashboard_set_modal(self, NULL);
    } else if (!add_reason(self, dialog)) {
        dialog->focused = FOCUS_REASON;
    } else if (dialog->pending.batch) {
        batch_run_start(self, dialog->pending.batch);
        dialog->pending.batch = NULL;
        results_open(self);
    } else {
        commands_send(self, &dialog->pending.command, dialog->pending.label);
        dashboard_set_modal(self, NULL);
    }
}

/* Goes through the presets, and then back to no reason. */
static void choose_next_preset(const dashboard *self, confirmation *dialog)
{
    size_t count = reasons_count(self->settings), chosen = dialog->presets_seen++ % (count + 1);
    const char *text = chosen < count ? reasons_at(self->settings, chosen)->value : "";
    editor_set(&dialog->reason, text_printf("%s%s", *text == '@' ? "@" : "", text).text);
}

static void press_in_reason(const dashboard *self, confirmation *dialog, keystroke key)
{
    *dialog->mistake.text = '\0';
    if (key == PRESS_ENTER || key == PRESS_TAB || key == PRESS_DOWN)
        dialog->focused = FOCUS_NO;
    else if (key == PRESS_UP && reasons_count(self->settings) > 0)
        choose_next_preset(self, dialog);
    else
        editor_press(&dialog->reason, key);
}

static void press(dashboard *self, keystroke key)
{
    confirmation *dialog = (confirmation *)self->modal;
    bool may_scroll =
        dialog->focused != FOCUS_REASON || key == PRESS_PAGE_UP || key == PRESS_PAGE_DOWN;
    if (dialog->pending.batch && may_scroll && target_list_press(&dialog->targets, key))
        return;
    if (key == PRESS_ESC) {
        answer(self, FOCUS_NO);
    } else if (dialog->focused == FOCUS_REASON) {
        press_in_reason(self, dialog, key);
    } else if (key == 'y' || key == 'Y' || key == 'n' || key == 'N') {
        answer(self, key == 'y' || key == 'Y' ? FOCUS_YES : FOCUS_NO);
    } else if (key == PRESS_ENTER) {
        answer(self, dialog->focused);
    } else if (key == PRESS_TAB || key == PRESS_LEFT || key == PRESS_RIGHT) {
        dialog->focused = dialog->focused == FOCUS_NO ? FOCUS_YES : FOCUS_NO;
    } else if ((key == PRESS_UP || key == PRESS_BACK_TAB) && dialog->pending.takes_reason) {
        dialog->focused = FOCUS_REASON;
    }
}

static void paste(dashboard *self, const char *text)
{
    confirmation *dialog = (confirmation *)self->modal;
    if (dialog->focused == FOCUS_REASON)
        editor_paste(&dialog->reason, text);
}

static const admin_command *command_of(const pending_command *pending)
{
    return pending->batch ? &pending->batch->command : &pending->command;
}

/* A game may have a command of its own with that name, and other arguments. */
static bool freezes_game(const session_mirror *live, const pending_command *pending)
{
    const command_def *command = mirror_find_command(live, command_of(pending)->line.items[0]);
    return command && name_equal(command->name, "freeze") &&
           name_equal(command->usage, "[REASON...]");
}

static void write_warnings(dashboard *self, const pending_command *pending, scroll_text *out)
{
    const session_mirror *live = dashboard_live(self);
    if (live->incarnation != command_of(pending)->incarnation)
        scroll_text_printf(out, TONE_WARNING, "The session has restarted, and will refuse this.");
    else if (pending->peer && !mirror_find_peer(live, pending->peer))
        scroll_text_printf(out, TONE_WARNING, "This peer has left. Nobody else will be hit.");
    else if (pending->is_host)
        scroll_text_printf(
            out, TONE_BAD,
            "This is the host. The session depends on it, and may end for everyone.");
    ban_warning_write(self, pending, out);
    if (freezes_game(live, pending))
        scroll_text_printf(out, TONE_WARNING, "This stops the game for every player.");
    if (self->past)
        scroll_text_printf(out, TONE_WARNING, "The view is paused; this acts on the live session.");
}

static void write_presets(const profile *settings, scroll_text *out)
{
    line_writer line = scroll_text_line(out);
    line_writer_text(&line, TONE_LABEL, "Presets:");
    for (size_t i = 0; i < reasons_count(settings); i++)
        line_writer_printf(&line, TONE_FAINT, " @%s", reasons_at(settings, i)->key);
}

static void write_gap(const confirmation *dialog, scroll_text *out)
{
    if (!dialog->is_brief)
        scroll_text_line(out);
}

static void write_reason(const dashboard *self, const confirmation *dialog, scroll_text *out)
{
    line_writer line = scroll_text_line(out);
    line_writer_text(&line, TONE_LABEL, "Reason: ");
    if (dialog->focused == FOCUS_REASON && line_writer_room(&line) > 0)
        editor_draw(&dialog->reason, &line);
    else
        line_writer_text(&line, TONE_TEXT, dialog->reason.text);
    if (!*dialog->reason.text)
        line_writer_text(&line, TONE_FAINT, "(optional)");
    if (*dialog->mistake.text)
        scroll_text_printf(out, TONE_BAD, "%s", dialog->mistake.text);
    else if (reasons_count(self->settings) > 0 && !dialog->is_brief)
        write_presets(self->settings, out);
    write_gap(dialog, out);
}

static void draw_button(dashboard *self, focus which, const char *name, line_writer *line)
{
    bool focused = ((const confirmation *)self->modal)->focused == which;
    line_writer start = *line;
    line_writer_printf(line, focused ? TONE_SELECTED : TONE_TEXT, "%s[ %s ]", focused ? ">" : " ",
                       name);
    dashboard_add_clickable(self, &start, line->x, answer, which);
    line_writer_skip(line, 3);
}

static void write_subject(dashboard *self, scroll_text *out)
{
    confirmation *dialog = (confirmation *)self->modal;
    const pending_command *pending = &dialog->pending;
    write_gap(dialog, out);
    scroll_text_printf(out, TONE_TITLE, "%s", dialog->question.text);
    write_warnings(self, pending, out);
    write_gap(dialog, out);
    if (pending->batch)
        target_list_write(self, &dialog->targets, out);
    if (pending->batch || (pending->command.incarnation == dashboard_live(self)->incarnation &&
                           player_record_write(self, pending->peer, ban_warning_player(pending),
                                               dialog->is_brief, out)))
        write_gap(dialog, out);
}

/* In a box that is too short, the subject is cut, and never the reason or the buttons. */
static void write_subject_to_fit(dashboard *self, scroll_text *out)
{
    const confirmation *dialog = (const confirmation *)self->modal;
    scroll_text unseen = {.within = out->within};
    unseen.within.height = 0;
    if (dialog->pending.takes_reason)
        write_reason(self, dialog, &unseen);
    int height = out->within.height, room = height - unseen.lines - 1;
    unseen.lines = 0;
    write_subject(self, &unseen);
    bool cut = room > 1 && unseen.lines > room;
    out->within.height = cut ? room - 1 : height;
    write_subject(self, out);
    out->within.height = height;
    if (!cut)
        return;
    out->lines = room - 1;
    line_writer line = scroll_text_line(out);
    line_writer_text(&line, TONE_KEY, "A taller window shows more.");
}

static void write_contents(dashboard *self, scroll_text *out)
{
    enum { BUTTONS_WIDTH = 18 };
    confirmation *dialog = (confirmation *)self->modal;
    write_subject_to_fit(self, out);
    if (dialog->pending.takes_reason)
        write_reason(self, dialog, out);
    line_writer line = scroll_text_line(out);
    line_writer_skip(&line, (line_writer_room(&line) - BUTTONS_WIDTH) / 2);
    draw_button(self, FOCUS_NO, "No", &line);
    draw_button(self, FOCUS_YES, "Yes", &line);
}

static void draw(dashboard *self, area body, area footer)
{
    line_writer hints = line_writer_at(footer, footer.height - 1);
    confirmation *dialog = (confirmation *)self->modal;
    dialog->is_brief = body.height < FULL_HEIGHT;
    if (dialog->pending.batch)
        target_list_draw_dialog(self, &dialog->targets, "Confirm", body, write_contents);
    else
        dialog_draw(self, "Confirm", body, write_contents);
    if (dialog->focused == FOCUS_REASON) {
        line_writer_hint(&hints, "Enter", "Go on to the buttons");
        if (reasons_count(self->settings) > 0)
            line_writer_hint(&hints, "Up", "Next preset");
    } else {
        line_writer_hint(&hints, "y", "Yes");
        line_writer_hint(&hints, "n", "No");
        line_writer_hint(&hints, "Tab", "Other button");
        line_writer_hint(&hints, "Enter", "Press it");
    }
    line_writer_hint(&hints, "Esc", "Cancel");
    if (target_list_scrolls(&dialog->targets))
        line_writer_hint(&hints, "PgUp/PgDn", "Scroll");
    else if (dialog->pending.takes_reason && dialog->focused != FOCUS_REASON)
        line_writer_hint(&hints, "Up", "Reason");
}

static void release(dashboard *self)
{
    confirmation *dialog = (confirmation *)self->modal;
    admin_command_free(&dialog->pending.command);
    batch_free(dialog->pending.batch);
    free(dialog->pending.label);
}

/* A macro can have its $peer anywhere, which is then shown as PEER. */
static void append_argument(buffer *out, const char *word)
{
    for (const char *at; (at = strstr(word, BATCH_PEER)); word = at + strlen(BATCH_PEER))
        buffer_printf(out, "%.*sPEER", (int)(at - word), word);
    buffer_puts(out, word);
}

static fixed_text format_question(const session_mirror *live, const pending_command *pending)
{
    const words *line = &command_of(pending)->line;
    buffer text = {0};
    bool freezes = freezes_game(live, pending);
    const char *label = freezes ? "freeze the game" : pending->label;
    size_t first = freezes || (pending->batch && strcmp(line->items[1], BATCH_PEER) != 0) ? 1 : 2;
    buffer_printf(&text, "%c%s", toupper((unsigned char)*label), label + 1);
    for (size_t i = first; (pending->peer || pending->batch || freezes) && i < line->count; i++) {
        buffer_puts(&text, i == first ? ", \"" : " ");
        append_argument(&text, line->items[i]);
        buffer_puts(&text, i + 1 == line->count ? "\"," : "");
    }
    buffer_printf(&text, " in %s?", live->session);
    return text_from(&text);
}

void confirm_if_pending(dashboard *self, pending_command pending)
{
    if (!pending.label)
        return;
    confirmation *dialog = xmalloc(sizeof *dialog);
    *dialog = (confirmation){.base = {.press = press,
                                      .paste = paste,
                                      .draw = draw,
                                      .release = release,
                                      .dims_body = true},
                             .pending = pending,
                             .targets = {.of = pending.batch},
                             .focused = pending.asks_reason ? FOCUS_REASON : FOCUS_NO};
    dialog->pending.command.force |= pending.is_host; /* the dialog warns about the host */
    dialog->question = format_question(dashboard_live(self), &pending);
    player_record_forget(self);
    dashboard_set_modal(self, &dialog->base);
}
