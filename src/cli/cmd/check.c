/* `peertop check`: detects an INI file's kind, validates it, and prints its canonical form. */
#include "base/parse.h"
#include "cli/cmd/commands.h"
#include "cli/demo/demo_config.h"
#include "cli/output/output.h"
#include "console/commands/profile_review.h"
#include "game/lang/game_profile.h"
#include "game/review/review.h"
#include "relay/config.h"
#include "session/node/start_file.h"
#include "session/schema/schema_file.h"
#include "tui/tui.h"

static bool check_profile(ini_file *file, buffer *canonical, pt_error *error)
{
    profile settings;
    words warnings = {0};
    bool ok = profile_from(file, &settings, error);
    if (ok) {
        profile_write(&settings, canonical);
        ok = tui_check_profile(&settings, canonical, error);
    }
    if (ok)
        ok = profile_review(&settings, &warnings, error);
    notify_each("", &warnings);
    profile_free(&settings);
    return ok;
}

game_profile *load_game_profile(const char *name_or_path, pt_error *error)
{
    ini_file file;
    words findings = {0};
    game_profile *loaded = game_profile_load(name_or_path, error);
    bool is_built_in = name_valid(name_or_path, "");
    if (loaded && !is_built_in && ini_read(name_or_path, &file, NULL)) {
        review_game_profile(&file, &findings);
        notify_each("", &findings);
        ini_free(&file);
    }
    return loaded;
}

static bool check_game(const ini_file *file, buffer *canonical, pt_error *error)
{
    words findings = {0};
    if (!game_profile_check(file, canonical, error))
        return false;
    bool sound = review_game_profile(file, &findings);
    notify_each("", &findings);
    if (!sound)
        return fail(error, "%s has lines that can never take effect", file->path);
    return true;
}

/* A file's sections give its kind. The first matching row wins; with none, it is a profile. */
static const struct file_kind {
    const char *sections;
    bool (*check)(const ini_file *file, buffer *canonical, pt_error *error);
} kinds[] = {
    {.sections = "demo,bot", .check = demo_config_check},
    {.sections = "relay,mod", .check = relay_config_check},
    {.sections = "start", .check = start_file_check},
    {.sections = "game,packet,group,enum,flags", .check = check_game},
    {.sections = "schema,type", .check = schema_check},
    {.sections = "setting", .check = check_game},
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
    bool ok = ini_read(call->args.items[0], &file, &error);
    if (ok)
        ok = check_file(&file, &canonical, &error);
    if (ok)
        print_lines(buffer_text(&canonical));
    buffer_free(&canonical);
    ini_free(&file);
    return ok ? STATUS_DONE : report_error(STATUS_USAGE, &error);
}

const subcommand check_command = {
    .name = "check",
    .usage = "FILE",
    .help = "Check an INI file, and print it as understood",
    .more = "FILE is a profile, a game profile, a schema, or a relay, start or demo file. Every "
            "setting is printed, including defaults. Lines that may never take effect get a "
            "warning on stderr.",
    .least = 1,
    .most = 1,
    .run = run_check};
