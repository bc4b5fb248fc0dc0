#include "console/filter/type_tally.h"

#include <string.h>

#include "app/xalloc.h"

static bool is_listed(const type_tally *self, const record_type *type)
{
    return !*self->only || strcmp(type->name, self->only) == 0;
}

bool type_tally_add(type_tally *self, const cell_source *at, bool matches)
{
    const mirror_record *record = at->row;
    uint16_t type = 0;
    while (type < PT_MAX_TYPES - 1 && at->session->types[type] != record->type)
        type++;
    if (self->count == self->capacity) {
        self->capacity = 2 * self->capacity + 16;
        self->records = xrealloc(self->records, self->capacity * sizeof *self->records);
    }
    self->records[self->count++] =
        (tallied_record){.id = record->entry.id, .type = type, .matches = matches};
    return matches && is_listed(self, record->type);
}

size_t type_tally_sum(type_tally *self, const session_mirror *session)
{
    size_t listed = 0;
    memset(self->totals, 0, sizeof self->totals);
    memset(self->matching, 0, sizeof self->matching);
    for (size_t i = 0; i < self->count; i++) {
        self->totals[self->records[i].type]++;
        self->matching[self->records[i].type] += self->records[i].matches;
    }
    for (size_t i = 0; i < PT_MAX_TYPES; i++)
        if (session->types[i] && is_listed(self, session->types[i]))
            listed += self->totals[i];
    return listed;
}
