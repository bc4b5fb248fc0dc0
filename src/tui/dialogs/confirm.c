#include "tui/dialogs/confirm.h"

#include <ctype.h>
#include <stdlib.h>

#include "base/parse.h"
#include "console/commands/peer_match.h"
#include "net/address.h"
#include "tui/dialogs/dialog.h"
#include "tui/state/display.h"

typedef enum focus { FOCUS_REASON, FOCUS_NO, FOCUS_YES } focus;

typedef struct confirmation {
    modal base;
    pending_command pending;
    fixed_text question;
    editor reason;
    focus focused;
} confirmation;

static void answer(dashboard *self, size_t choice)
{
    confirmation *dialog = (confirmation *)self->modal;
    if (choice == FOCUS_YES) {
        if (*dialog->reason.text)
            xcheck_ok(words_add(&dialog->pending.command.line, dialog->reason.text));
        commands_send(self, &dialog->pending.command, dialog->pending.label);
    } else {
        dashboard_message(self, TONE_TEXT, "%s: cancelled", dialog->pending.label);
    }
    dashboard_set_modal(self, NULL);
}

static void press(dashboard *self, keystroke key)
{
    confirmation *dialog = (confirmation *)self->modal;
    if (key == PRESS_ESC) {
        answer(self, FOCUS_NO);
    } else if (dialog->focused == FOCUS_REASON) {
        if (key == PRESS_ENTER || key == PRESS_TAB || key == PRESS_DOWN)
            dialog->focused = FOCUS_NO;
        else
            editor_press(&dialog->reason, key);
    } else if (key == 'y' || key == 'Y' || key == 'n' || key == 'N') {
        answer(self, key == 'y' || key == 'Y' ? FOCUS_YES : FOCUS_NO);
    } else if (key == PRESS_ENTER) {
        answer(self, dialog->focused);
    } else if (key == PRESS_TAB || key == PRESS_LEFT || key == PRESS_RIGHT) {
        dialog->focused = dialog->focused == FOCUS_NO ? FOCUS_YES : FOCUS_NO;
    } else if ((key == PRESS_UP || key == PRESS_BACK_TAB) && dialog->pending.asks_reason) {
        dialog->focused = FOCUS_REASON;
    }
}

static void paste(dashboard *self, const char *text)
{
    confirmation *dialog = (confirmation *)self->modal;
    if (dialog->focused == FOCUS_REASON)
        editor_paste(&dialog->reason, text);
}

/* A ban applies to an address, so it also affects the other peers at that address. */
static void write_ban_warnings(const session_mirror *live, const pending_command *pending,
                               scroll_text *out)
{
    enum { MAX_NAMED = 5 };
    const mirror_peer *target = mirror_find_peer(live, pending->peer);
    const mirror_event *left =
        target ? NULL : find_departed_peer(live, pending->command.line.items[1]);
    const pairs *details = left ? &left->details : &(pairs){0};
    const char *address = target ? target->address : display_find_text(details, "address");
    const char *name = display_find_text(details, "name");
    size_t count = 0;
    buffer text = {0};
    if (name)
        scroll_text_printf(out, TONE_TEXT, "That is %s, who has left.", name);
    for (const mirror_peer *peer = id_map_first(&live->peers); address && peer;
         peer = id_map_next(peer)) {
        if (peer != target && address_same_host(peer->address, address) && ++count <= MAX_NAMED)
            buffer_printf(&text, "%s%s", count == 1 ? "" : ", ",
                          display_peer(live, peer->entry.id).text);
    }
    if (count)
        scroll_text_printf(out, TONE_WARNING,
                           "Also at that address: %s%s. They stay, but cannot come back.",
                           text_from(&text).text, count > MAX_NAMED ? " and more" : "");
}

/* A game may have a command of its own with that name, and other arguments. */
static bool freezes_game(const session_mirror *live, const pending_command *pending)
{
    const command_def *command = mirror_find_command(live, pending->command.line.items[0]);
    return command && name_equal(command->name, "freeze") &&
           name_equal(command->usage, "[REASON...]");
}

static void write_warnings(const dashboard *self, const pending_command *pending, scroll_text *out)
{
    const session_mirror *live = dashboard_live(self);
    if (live->incarnation != pending->command.incarnation)
        scroll_text_printf(out, TONE_WARNING, "The session has restarted, and will refuse this.");
    else if (pending->peer && !mirror_find_peer(live, pending->peer))
        scroll_text_printf(out, TONE_WARNING, "This peer has left. Nobody else will be hit.");
    else if (pending->is_host)
        scroll_text_printf(
            out, TONE_BAD,
            "This is the host. The session depends on it, and may end for everyone.");
    if (pending->command.line.count > 1 && name_equal(pending->command.line.items[0], "ban"))
        write_ban_warnings(live, pending, out);
    if (freezes_game(live, pending))
        scroll_text_printf(out, TONE_WARNING, "This stops the game for every player.");
    if (self->past)
        scroll_text_printf(out, TONE_WARNING, "The view is paused; this acts on the live session.");
}

static void write_reason(const confirmation *dialog, scroll_text *out)
{
    line_writer line = scroll_text_line(out);
    line_writer_text(&line, TONE_LABEL, "Reason: ");
    if (dialog->focused == FOCUS_REASON && line_writer_room(&line) > 0)
        editor_draw(&dialog->reason, &line);
    else
        line_writer_text(&line, TONE_TEXT, dialog->reason.text);
    if (!*dialog->reason.text)
        line_writer_text(&line, TONE_FAINT, "(optional)");
    scroll_text_line(out);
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

static void write_contents(dashboard *self, scroll_text *out)
{
    enum { BUTTONS_WIDTH = 18 };
    const confirmation *dialog = (const confirmation *)self->modal;
    scroll_text_line(out);
    scroll_text_printf(out, TONE_TITLE, "%s", dialog->question.text);
    write_warnings(self, &dialog->pending, out);
    scroll_text_line(out);
    if (dialog->pending.asks_reason)
        write_reason(dialog, out);
    line_writer line = scroll_text_line(out);
    line_writer_skip(&line, (line_writer_room(&line) - BUTTONS_WIDTH) / 2);
    draw_button(self, FOCUS_NO, "No", &line);
    draw_button(self, FOCUS_YES, "Yes", &line);
}

static void draw(dashboard *self, area body, area footer)
{
    line_writer hints = line_writer_at(footer, footer.height - 1);
    dialog_draw(self, "Confirm", body, write_contents);
    if (((confirmation *)self->modal)->focused == FOCUS_REASON) {
        line_writer_hint(&hints, "Enter", "Go on to the buttons");
    } else {
        line_writer_hint(&hints, "y", "Yes");
        line_writer_hint(&hints, "n", "No");
        line_writer_hint(&hints, "Tab", "Other button");
        line_writer_hint(&hints, "Enter", "Press it");
    }
    line_writer_hint(&hints, "Esc", "Cancel");
}

static void release(dashboard *self)
{
    confirmation *dialog = (confirmation *)self->modal;
    admin_command_free(&dialog->pending.command);
    free(dialog->pending.label);
}

static fixed_text format_question(const session_mirror *live, const pending_command *pending)
{
    const words *line = &pending->command.line;
    buffer text = {0};
    bool freezes = freezes_game(live, pending);
    const char *label = freezes ? "freeze the game" : pending->label;
    size_t first = freezes ? 1 : 2;
    buffer_printf(&text, "%c%s", toupper((unsigned char)*label), label + 1);
    for (size_t i = first; (pending->peer || freezes) && i < line->count; i++)
        buffer_printf(&text, "%s%s%s", i == first ? ", \"" : " ", line->items[i],
                      i + 1 == line->count ? "\"," : "");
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
                             .focused = pending.asks_reason ? FOCUS_REASON : FOCUS_NO};
    dialog->pending.command.force |= pending.is_host; /* the dialog warns about the host */
    dialog->question = format_question(dashboard_live(self), &pending);
    dashboard_set_modal(self, &dialog->base);
}
