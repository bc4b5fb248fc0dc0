#include "tui/state/type_choice.h"

#include <string.h>

#include "base/text.h"
#include "console/table/type_columns.h"
#include "tui/state/view_layout.h"

static void set_name(char name[PT_MAX_NAME + 1], const record_type *type)
{
    text_copy(name, PT_MAX_NAME + 1, type ? type->name : "");
}

void type_choice_pick(type_choice *self, view_state *table, const record_type *type)
{
    set_name(self->picked, type);
    set_name(self->shown, type);
    self->has_picked = true;
    self->stage = CHOICE_SETTLED;
    view_layout_show(table, type);
}

static void decide(type_choice *self, const view_state *table, const session_mirror *session)
{
    const record_type *picked = record_type_named(session, self->picked), *last = NULL;
    size_t types = 0;
    bool picked_matches = false;
    for (size_t i = 0; i < PT_MAX_TYPES; i++) {
        if (session->types[i] && table->list.tally.matching[i] > 0) {
            types++;
            last = session->types[i];
            picked_matches |= last == picked;
        }
    }
    bool follows_matches = table->filter || !self->has_picked;
    bool stays = self->stage == CHOICE_NARROWED && last && strcmp(last->name, self->shown) == 0;
    if (follows_matches && (types == 0 || (types == 1 && stays)))
        return;
    bool narrows = follows_matches && types == 1 && self->stage == CHOICE_OPEN &&
                   view_layout_suits(table, last);
    set_name(self->shown, narrows ? last : picked_matches || !table->filter ? picked : NULL);
    self->stage = narrows ? CHOICE_NARROWED : CHOICE_SETTLED;
}

void type_choice_update(type_choice *self, view_state *table, const session_mirror *session)
{
    if (strcmp(buffer_text(&self->filter), buffer_text(&table->filter_text)) != 0) {
        buffer_truncate(&self->filter, 0);
        buffer_puts(&self->filter, buffer_text(&table->filter_text));
        self->stage = CHOICE_OPEN;
    }
    if (self->stage != CHOICE_SETTLED && !table->sorting &&
        (session->synced & TABLE_BIT(TABLE_RECORDS)))
        decide(self, table, session);
    if (session->synced & TABLE_BIT(TABLE_TYPES))
        view_layout_show(table, record_type_named(session, self->shown));
}

void type_choice_free(type_choice *self)
{
    buffer_free(&self->filter);
}
