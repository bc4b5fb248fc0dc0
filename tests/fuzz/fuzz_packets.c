/* Decodes packets with the repository's game profiles. The first byte selects one. */
#include "config/builtin.h"
#include "fuzz/support/traffic.h"

static rig rigs[32];
static uint8_t count;

static void add(const char *path)
{
    const game_profile *profile = game_profile_load(path, NULL);
    expect(profile && count < COUNT(rigs));
    rig_open(&rigs[count], profile);
    traffic_seed(path, &count, 1, 32);
    count++;
}

void fuzz_prepare(void)
{
    add("tests/fixtures/tiny-game.ini");
    add("tests/fixtures/text-game.ini");
    add("contrib/godot-coop/peertop.ini");
    for (const builtin_file *file = builtin_files; file->name; file++) {
        char *path = xformat("ini/%s", file->name);
        if (strncmp(file->name, "games/", 6) == 0)
            add(path);
        free(path);
    }
}

void fuzz_one(bytes input)
{
    rig *chosen = &rigs[take_byte(&input) % count];
    traffic_play(chosen, input);
}
