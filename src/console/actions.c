#include "console/actions.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/must.h"
#include "base/parse.h"
#include "console/macro.h"

const action actions[] = {
    {.name = "kick",
     .usage = "PEER [REASON]",
     .help = "Remove a peer, who is told the reason",
     .least = 1,
     .most = ADMIN_MAX_WORDS - 1,
     .command = "kick",
     .takes_force = true},
    {.name = "resync",
     .usage = "[PEER]",
     .help = "Send a peer, or everyone, the true state, and check it",
     .most = 1,
     .command = "resync"},
    {.name = "difficulty",
     .usage = "[VALUE]",
     .help = "Show or change the difficulty",
     .most = 1,
     .command = "set",
     .setting = "difficulty"},
    {.name = "friendly-fire",
     .usage = "[on|off]",
     .help = "Show or change friendly fire",
     .most = 1,
     .command = "set",
     .setting = "friendly_fire"},
    {.name = "set",
     .usage = "KEY [VALUE]",
     .help = "Show or change any setting that the session offers",
     .least = 1,
     .most = 2,
     .command = "set"},
    {.name = "run",
     .usage = "NAME [ARG...]",
     .help = "Run a command of the game's, or a macro from the profile",
     .least = 1,
     .most = ADMIN_MAX_WORDS,
     .takes_force = true},
    {0},
};

const action *action_find(const char *name)
{
    for (const action *row = actions; row->name; row++)
        if (name_equal(row->name, name))
            return row;
    return NULL;
}

static void add(request *self, const char *word)
{
    if (word && !words_add(&self->line, word))
        out_of_memory();
}

/* Anything that is not an action is taken for a command of the game's. */
static bool build_plain(char *const *typed, size_t count, request *out, pt_error *error)
{
    const action *row = action_find(typed[0]);
    if (row && (count - 1 < row->least || count - 1 > row->most))
        return fail(error, "usage: %s %s", row->name, row->usage);
    add(out, row ? row->command : typed[0]);
    add(out, row ? row->setting : NULL);
    for (size_t i = 1; i < count; i++)
        add(out, typed[i]);
    return out->line.count <= ADMIN_MAX_WORDS ||
           fail(error, "a command is at most %d words; put text in quotes", ADMIN_MAX_WORDS);
}

bool request_build(const profile *settings, const words *typed, pt_id selected, request *out,
                   pt_error *error)
{
    *out = (request){0};
    if (typed->count == 0)
        return fail(error, "there is no command");
    size_t name_at = typed->count > 1 && name_equal(typed->items[0], "run");
    const profile_macro *macro = profile_find_macro(settings, typed->items[name_at]);
    if (!macro || (name_at == 0 && action_find(macro->name)))
        return build_plain(typed->items, typed->count, out, error);
    words line;
    bool ok = macro_expand(macro->run, typed->items + name_at + 1, typed->count - name_at - 1,
                           selected, &line, error) &&
              build_plain(line.items, line.count, out, error);
    words_free(&line);
    return ok || fail_in(error, "the macro %s: ", macro->name);
}

void request_free(request *self)
{
    words_free(&self->line);
    *self = (request){0};
}

const char *request_shown_setting(const request *self)
{
    const words *line = &self->line;
    return line->count == 2 && name_equal(line->items[0], "set") ? line->items[1] : NULL;
}

static bool starts_with_peer(const char *usage)
{
    usage += *usage == '[';
    return strncmp(usage, "PEER", 4) == 0 && strchr(" ]", usage[4]);
}

const model_peer *request_pin(request *self, const model *session)
{
    self->incarnation = session->incarnation;
    const model_command *command =
        self->line.count > 1 ? model_find_command(session, self->line.items[0]) : NULL;
    if (!command || !starts_with_peer(command->usage))
        return NULL;
    peer_ref ref = peer_ref_parse(self->line.items[1]);
    const model_peer *found = NULL;
    size_t matches = 0;
    for (const model_peer *peer = id_map_first(&session->peers); peer; peer = id_map_next(peer)) {
        if (peer_ref_matches(&ref, peer->entry.id, peer->name)) {
            found = peer;
            matches++;
        }
    }
    if (matches != 1)
        return NULL;
    free(self->line.items[1]);
    self->line.items[1] = must(text_format("id:%" PRIu64, found->entry.id));
    return found;
}
