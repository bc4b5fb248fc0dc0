#include "tui/state/view.h"

#include <inttypes.h>

#include "base/parse.h"
#include "console/text/format.h"
#include "tui/state/dashboard.h"
#include "wire/value.h"

const view *const views[] = {&peers_view, &records_view,  &events_view, &joins_view,
                             &bans_view,  &sessions_view, &packets_view};
const size_t view_count = COUNT(views);

bool view_has_tab(const dashboard *self, size_t number)
{
    const view *kind = views[number];
    if (kind == &sessions_view && !self->client)
        return number == self->current;
    return !kind->only_when_used || number == self->current ||
           feed_of(dashboard_shown(self), kind->rows)->last > 0;
}

void view_name_peer(buffer *out, const session_mirror *session, pt_id peer)
{
    const mirror_peer *known = mirror_find_peer(session, peer);
    format_peer(out, session, peer);
    if (known && known->name)
        buffer_printf(out, " (id %" PRIu64 ")", peer);
}

bool view_hides(const dashboard *self, const char *name)
{
    return self->hide_addresses && name_equal(name, "address");
}

void view_conceal(buffer *out, const dashboard *self, const target *where, const char *text)
{
    if (self->hide_addresses)
        target_conceal(where, text, out);
    else
        buffer_puts(out, text);
}

void view_format_pair(buffer *out, const dashboard *self, const pt_pair *pair)
{
    if (view_hides(self, pair->name))
        buffer_puts(out, "hidden");
    else
        value_format(out, &pair->value, NULL, VALUE_EXACT);
}

void view_describe_pairs(const dashboard *self, const char *title, const pairs *list,
                         scroll_text *out)
{
    buffer text = {0};
    if (list->count > 0)
        scroll_text_heading(out, title);
    for (size_t i = 0; i < list->count; i++)
        out->label_width =
            MAX(out->label_width, MIN(text_columns(list->items[i].name), WIDEST_LABEL));
    for (size_t i = 0; i < list->count; i++) {
        view_format_pair(&text, self, &list->items[i]);
        scroll_text_take_entry(out, list->items[i].name, TONE_TEXT, &text);
    }
}
