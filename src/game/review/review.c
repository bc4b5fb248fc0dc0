#include "game/review/review.h"

#include <stdlib.h>

#include "app/xalloc.h"
#include "base/parse.h"
#include "game/review/walk.h"

enum { STEP_BUDGET = 500000 };

static bool sets_peer(const reviewer *self, const char *what)
{
    for (size_t i = 0; i < self->profile->place_count; i++) {
        const step *one = self->profile->places[i].at;
        if (one->kind == STEP_PEER && name_equal(one->subject, what))
            return true;
    }
    return false;
}

static void check_about(reviewer *self, const step_place *about, bool has_slots)
{
    symbol name = about->at->name;
    suggestion hint = {.typed = about->at->subject};
    if (name == SYMBOL_SLOT && !has_slots)
        reviewer_fail(self, about, about->line, true,
                      "no \"peer slot\" step gives any peer a slot");
    if (name == SYMBOL_SLOT || type_known(self->remembered[name]))
        return;
    for (size_t i = 0; i < self->profile->symbol_count; i++)
        if (type_known(self->remembered[i]))
            suggest(&hint, self->profile->symbols[i].name);
    reviewer_fail(self, about, about->line, true, "no step says \"remember %s\"%s", hint.typed,
                  hint.text);
}

static void check_detail(reviewer *self, const step_place *detail, bool has_names, bool has_slots)
{
    suggestion hint = {.typed = detail->at->subject};
    suggest_list(&hint, has_names ? "" : "name");
    suggest_list(&hint, has_slots ? "" : "slot");
    if (hint.text[0])
        reviewer_fail(self, detail, detail->line, false, "\"%s\" will be a detail of the peer%s",
                      hint.typed, hint.text);
}

static void check_record(reviewer *self, const record_def *kind, const ini_section *section)
{
    for (size_t i = 0; i < kind->count && self->budget > 0; i++) {
        suggestion hint = {.typed = kind->fields[i].name};
        if (reviewer_has_passed(self, &kind->fields[i]))
            continue;
        reviewer_spend(self, self->profile->symbol_count / 4);
        for (size_t j = 0; j < self->profile->symbol_count; j++)
            if (self->profile->symbols[j].defined && j != kind->names[i])
                suggest(&hint, self->profile->symbols[j].name);
        reviewer_fail(self, &kind->fields[i], section->entries[i].line, false,
                      "no packet has a field \"%s\" above an \"update %s\"%s", hint.typed,
                      kind->name, hint.text);
    }
}

static bool holds_packets(reviewer *self, const layout *outer, int depth)
{
    for (const step *one = outer->steps; one < outer->steps + outer->count && self->budget > 0;
         one++) {
        bool has_steps =
            (one->kind == STEP_GROUP || one->kind == STEP_INCLUDE) && depth < MAX_NESTING;
        self->budget--;
        if (one->kind == STEP_PACKETS || (has_steps && holds_packets(self, one->layout, depth + 1)))
            return true;
    }
    return false;
}

static void check_inside(reviewer *self, const layout *packet, const ini_section *section)
{
    if (packet->inside && !holds_packets(self, packet->inside, 0))
        reviewer_fail(self, section, ini_find(section, "inside")->line, true,
                      "[packet %s] has no field of the type \"packets\", so nothing is inside it",
                      packet->inside->name);
}

/* The checks that need no scope. They use what the walk has learned. */
static void check_references(reviewer *self, const ini_file *file)
{
    bool has_names = sets_peer(self, "name");
    bool has_slots = sets_peer(self, "slot");
    for (size_t i = 0; i < self->profile->place_count; i++) {
        const step_place *place = &self->profile->places[i];
        if (place->at->kind == STEP_ABOUT)
            check_about(self, place, has_slots);
        else if (place->at->kind == STEP_PEER)
            check_detail(self, place, has_names, has_slots);
    }
    const record_def *record = self->profile->records;
    const layout *packet = self->profile->packets;
    for (const ini_section *section = file->sections; section < file->sections + file->count;
         section++) {
        if (name_equal(section->kind, "record"))
            check_record(self, record++, section);
        else if (name_equal(section->kind, "packet"))
            check_inside(self, packet++, section);
    }
}

bool review_game_profile(const ini_file *file, words *findings)
{
    pt_error error;
    game_profile *profile = game_profile_compile(file, &error);
    if (!profile) {
        *PUSH(findings->items, findings->count) = xformat("%s", error.text);
        return false;
    }
    reviewer *self = xcalloc(1, sizeof *self);
    self->profile = profile;
    self->budget = STEP_BUDGET;
    walk_profile(self);
    check_references(self, file);
    bool ok = self->budget == 0 || reviewer_report(self, file->path, findings);
    reviewer_free(self);
    game_profile_free(profile);
    return ok;
}
