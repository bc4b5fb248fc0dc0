#include "tui/dialogs/confirm.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/parse.h"
#include "console/commands/peer_match.h"
#include "net/address.h"
#include "tui/chrome/footer.h"
#include "tui/commands/commands.h"
#include "tui/dialogs/dialog.h"
#include "wire/usage.h"

typedef enum focus { FOCUS_REASON, FOCUS_NO, FOCUS_YES } focus;

typedef struct confirmation {
    modal base;
    admin_command wanted;
    char *label, *question;
    pt_id peer;
    bool host;
    bool asks_reason;
    editor reason;
    focus at;
} confirmation;

static void answer(dashboard *self, size_t choice)
{
    confirmation *asking = (confirmation *)self->modal;
    if (choice == FOCUS_YES) {
        if (*asking->reason.text && !words_add(&asking->wanted.line, asking->reason.text))
            out_of_memory();
        commands_send(self, &asking->wanted, asking->label);
    } else {
        status_message_set(&self->message, TONE_TEXT, "%s: cancelled", asking->label);
    }
    dashboard_set_modal(self, NULL);
}

static void press(dashboard *self, modal *open, keystroke key)
{
    confirmation *asking = (confirmation *)open;
    if (key == PRESS_ESC)
        answer(self, FOCUS_NO);
    else if (asking->at != FOCUS_REASON && (key == 'y' || key == 'Y' || key == 'n' || key == 'N'))
        answer(self, key == 'y' || key == 'Y' ? FOCUS_YES : FOCUS_NO);
    else if (asking->at != FOCUS_REASON && key == PRESS_ENTER)
        answer(self, asking->at);
    else if (asking->at == FOCUS_REASON &&
             (key == PRESS_ENTER || key == PRESS_TAB || key == PRESS_DOWN))
        asking->at = FOCUS_NO;
    else if (asking->at == FOCUS_REASON)
        editor_press(&asking->reason, key);
    else if (key == PRESS_TAB || key == PRESS_LEFT || key == PRESS_RIGHT)
        asking->at = asking->at == FOCUS_NO ? FOCUS_YES : FOCUS_NO;
    else if ((key == PRESS_UP || key == PRESS_BACK_TAB) && asking->asks_reason)
        asking->at = FOCUS_REASON;
}

static void paste(dashboard *self, modal *open, const char *text)
{
    confirmation *asking = (confirmation *)open;
    (void)self;
    if (asking->at == FOCUS_REASON)
        editor_paste(&asking->reason, text);
}

static const char *text_detail(const mirror_event *event, const char *name)
{
    const pt_value *value = event ? pairs_find(&event->details, name) : NULL;
    return value && value->kind == PT_TEXT ? value->as.text : NULL;
}

/* A ban is by address, so it also touches whoever else is there. */
static void write_ban_warnings(const session_mirror *live, const confirmation *asking,
                               scroll_text *out)
{
    enum { NAMED = 5 };
    const mirror_peer *target = mirror_find_peer(live, asking->peer);
    const mirror_event *left = target ? NULL : find_leaver(live, asking->wanted.line.items[1]);
    const char *address = target ? target->address : text_detail(left, "address");
    size_t count = 0;
    buffer text = {0};
    if (text_detail(left, "name")) {
        buffer_printf(&text, "That is %s, who has left.", text_detail(left, "name"));
        scroll_text_paragraph(out, TONE_TEXT, buffer_text(&text));
        buffer_truncate(&text, 0);
    }
    for (const mirror_peer *peer = id_map_first(&live->peers); address && peer;
         peer = id_map_next(peer)) {
        if (peer != target && address_same_host(peer->address, address) && ++count <= NAMED) {
            buffer_puts(&text, count == 1 ? "Also at that address: " : ", ");
            view_name_peer(&text, live, peer->entry.id);
        }
    }
    buffer_printf(&text, "%s. They stay, but cannot come back.", count > NAMED ? " and more" : "");
    if (count)
        scroll_text_paragraph(out, TONE_WARNING, buffer_text(&text));
    buffer_free(&text);
}

static void write_warnings(const dashboard *self, const confirmation *asking, scroll_text *out)
{
    const session_mirror *live = client_model(self->client);
    if (live->incarnation != asking->wanted.incarnation)
        scroll_text_paragraph(out, TONE_WARNING,
                              "The session has restarted, and will refuse this.");
    else if (asking->peer && !mirror_find_peer(live, asking->peer))
        scroll_text_paragraph(out, TONE_WARNING, "This peer has left. Nobody else will be hit.");
    else if (asking->host)
        scroll_text_paragraph(
            out, TONE_BAD,
            "This is the host. The session depends on it, and may end for everyone.");
    if (asking->wanted.line.count > 1 && name_equal(asking->wanted.line.items[0], "ban"))
        write_ban_warnings(live, asking, out);
    if (self->past)
        scroll_text_paragraph(out, TONE_WARNING,
                              "The view is paused; this acts on the live session.");
}

static void write_reason(const confirmation *asking, scroll_text *out)
{
    line_writer line = scroll_text_line(out);
    line_writer_text(&line, TONE_LABEL, "Reason: ");
    if (asking->at == FOCUS_REASON && line_writer_room(&line) > 0)
        editor_draw(&asking->reason, &line);
    else
        line_writer_text(&line, TONE_TEXT, asking->reason.text);
    if (!*asking->reason.text)
        line_writer_text(&line, TONE_FAINT, "(optional)");
    scroll_text_line(out);
}

static void draw_button(dashboard *self, focus which, const char *name, line_writer *line)
{
    bool chosen = ((const confirmation *)self->modal)->at == which;
    line_writer start = *line;
    line_writer_printf(line, chosen ? TONE_SELECTED : TONE_TEXT, "%s[ %s ]", chosen ? ">" : " ",
                       name);
    dashboard_clickable(self, &start, line->x, answer, which);
    line_writer_skip(line, 3);
}

static void write_contents(dashboard *self, scroll_text *out)
{
    enum { BUTTONS_WIDTH = 18 };
    const confirmation *asking = (const confirmation *)self->modal;
    scroll_text_line(out);
    scroll_text_paragraph(out, TONE_TITLE, asking->question);
    write_warnings(self, asking, out);
    scroll_text_line(out);
    if (asking->asks_reason)
        write_reason(asking, out);
    line_writer line = scroll_text_line(out);
    line_writer_skip(&line, (line_writer_room(&line) - BUTTONS_WIDTH) / 2);
    draw_button(self, FOCUS_NO, "No", &line);
    draw_button(self, FOCUS_YES, "Yes", &line);
}

static void draw(dashboard *self, modal *open, area body, area foot)
{
    line_writer hints = line_writer_at(self->screen, area_inset(foot, 1), foot.height - 1);
    dialog_draw(self, "Confirm", body, write_contents);
    if (((confirmation *)open)->at == FOCUS_REASON) {
        footer_hint(&hints, "Enter", "Go on to the buttons");
    } else {
        footer_hint(&hints, "y", "Yes");
        footer_hint(&hints, "n", "No");
        footer_hint(&hints, "Tab", "Other button");
        footer_hint(&hints, "Enter", "Press it");
    }
    footer_hint(&hints, "Esc", "Cancel");
}

static void release(modal *open)
{
    confirmation *asking = (confirmation *)open;
    admin_command_free(&asking->wanted);
    free(asking->label);
    free(asking->question);
}

static char *word_question(const session_mirror *live, const confirmation *asking)
{
    const words *line = &asking->wanted.line;
    buffer text = {0};
    buffer_printf(&text, "%c%s", toupper((unsigned char)*asking->label), asking->label + 1);
    for (size_t i = 2; asking->peer && i < line->count; i++)
        buffer_printf(&text, "%s%s%s", i == 2 ? ", \"" : " ", line->items[i],
                      i + 1 == line->count ? "\"," : "");
    buffer_printf(&text, " in %s?", live->session);
    return xcheck(buffer_take(&text));
}

void confirm_open(dashboard *self, admin_command *wanted, const command_def *command,
                  const mirror_peer *peer, const char *label)
{
    confirmation *asking = xcheck(malloc(sizeof *asking));
    *asking = (confirmation){
        .base = {.press = press, .paste = paste, .draw = draw, .release = release, .dims = true},
        .wanted = *wanted,
        .label = xcheck(strdup(label)),
        .peer = peer ? peer->entry.id : 0,
        .host = peer && peer->host,
        .asks_reason = peer && wanted->line.count == 2 && usage_of(command->usage).takes_reason,
    };
    *wanted = (admin_command){0};
    asking->wanted.force |= asking->host;
    asking->at = asking->asks_reason ? FOCUS_REASON : FOCUS_NO;
    asking->question = word_question(client_model(self->client), asking);
    dashboard_set_modal(self, &asking->base);
}
