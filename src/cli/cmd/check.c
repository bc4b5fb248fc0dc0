/* `peertop check`: tells what kind of INI file it was given, and prints it as understood. */
#include "base/parse.h"
#include "cli/cmd/commands.h"
#include "cli/demo/demo_session.h"
#include "cli/output/output.h"
#include "console/commands/profile_review.h"
#include "game/lang/game_profile.h"
#include "game/review/review.h"
#include "relay/config.h"
#include "session/node/start_file.h"
#include "session/schema/schema_file.h"
#include "tui/tui.h"

static void print_warnings(words *warnings)
{
    for (size_t i = 0; i < warnings->count; i++)
        notify("%s", warnings->items[i]);
    words_free(warnings);
}

static bool check_profile(ini_file *file, buffer *canonical, pt_error *error)
{
    profile settings;
    words warnings = {0};
    bool ok = profile_from(file, &settings, error);
    if (ok)
        profile_write(&settings, canonical);
    ok = ok && tui_check_profile(&settings, canonical, error) &&
         profile_review(&settings, &warnings, error);
    print_warnings(&warnings);
    profile_free(&settings);
    return ok;
}

static bool check_game(const ini_file *file, buffer *canonical, pt_error *error)
{
    words findings = {0};
    if (!game_profile_check(file, canonical, error))
        return false;
    bool sound = review_game_profile(file, &findings);
    print_warnings(&findings);
    if (!sound)
        return fail(error, "%s has lines that can never take effect", file->path);
    return true;
}

/* Each kind of file but the profile is known by its sections. The first row that fits wins. */
static const struct file_kind {
    const char *sections;
    bool (*check)(const ini_file *file, buffer *canonical, pt_error *error);
} kinds[] = {
    {"demo,bot", demo_config_check}, {"relay,mod", relay_config_check},
    {"start", start_file_check},     {"game,packet,group,enum,flags", check_game},
    {"schema,type", schema_check},   {"setting", check_game},
};

static bool check_file(ini_file *file, buffer *canonical, pt_error *error)
{
    for (size_t kind = 0; kind < COUNT(kinds); kind++)
        for (size_t i = 0; i < file->count; i++)
            if (list_find(kinds[kind].sections, file->sections[i].kind) >= 0)
                return kinds[kind].check(file, canonical, error);
    return check_profile(file, canonical, error);
}

static exit_status run_check(const invocation *call)
{
    ini_file file;
    buffer canonical = {0};
    pt_error error;
    bool ok = ini_read(call->args.items[0], &file, &error) && check_file(&file, &canonical, &error);
    if (ok)
        print_lines(buffer_text(&canonical));
    buffer_free(&canonical);
    ini_free(&file);
    return ok ? STATUS_DONE : complain(STATUS_USAGE, &error);
}

const subcommand check_command = {
    .name = "check",
    .usage = "FILE",
    .help = "Check an INI file, and print it as understood",
    .more = "It takes a profile, a game profile, a schema, or a relay, start or demo file. Every "
            "setting is printed, defaults included, in one form. What may never take effect gets a "
            "warning on stderr.",
    .least = 1,
    .most = 1,
    .run = run_check};
