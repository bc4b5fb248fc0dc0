#include "cli/demo/demo_config.h"

#include <stdlib.h>

#include "app/xalloc.h"
#include "peertop/session.h"
#include "storage/local_sessions.h"

enum { DEMO_SECTION, BOT_SECTION };

static const option demo_options[] = {
    {OPTION("session", OPTION_TEXT, demo_config, session), .initial = "demo",
     .check = session_name_check},
    {OPTION("max-peers", OPTION_NUMBER, demo_config, max_peers), .initial = "8", .least = 1,
     .most = PT_MAX_PLAYERS},
    {OPTION("return-seconds", OPTION_REAL, demo_config, return_seconds), .initial = "10",
     .most = 86400},
    {0},
};

static bool read_section(const ini_section *section, demo_config *out, pt_error *error)
{
    int kind = ini_section_kind(section, "demo,bot NAME", error);
    if (kind < 0)
        return false;
    if (kind == DEMO_SECTION)
        return options_read(demo_options, out, section, error);
    demo_bot *added = PUSH(out->bots, out->bot_count);
    added->name = xstrdup(section->name);
    if (!options_init(bot_options, &added->config, error))
        return false;
    return options_read(bot_options, &added->config, section, error);
}

bool demo_config_read(const ini_file *file, demo_config *out, pt_error *error)
{
    *out = (demo_config){0};
    bool ok = options_init(demo_options, out, error);
    for (size_t i = 0; ok && i < file->count; i++)
        ok = read_section(&file->sections[i], out, error);
    if (ok && out->bot_count == 0)
        return fail(error, "%s: the demo needs at least one [bot NAME] section", file->path);
    if (ok && out->bot_count > (size_t)out->max_peers)
        return fail(error, "%s: there are %zu bots, so max_peers in [demo] must be at least that",
                    file->path, out->bot_count);
    return ok;
}

void demo_config_free(demo_config *config)
{
    for (size_t i = 0; i < config->bot_count; i++) {
        options_free(bot_options, &config->bots[i].config);
        free(config->bots[i].name);
    }
    free(config->bots);
    options_free(demo_options, config);
}

bool demo_config_check(const ini_file *file, buffer *canonical, pt_error *error)
{
    demo_config config;
    bool ok = demo_config_read(file, &config, error);
    if (ok) {
        buffer_puts(canonical, "[demo]\n");
        options_write(demo_options, &config, canonical);
        for (size_t i = 0; i < config.bot_count; i++) {
            buffer_printf(canonical, "\n[bot %s]\n", config.bots[i].name);
            options_write(bot_options, &config.bots[i].config, canonical);
        }
    }
    demo_config_free(&config);
    return ok;
}
