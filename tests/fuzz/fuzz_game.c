/* The input is a game profile, a NUL, then packets for it. */
#include "config/builtin.h"
#include "fuzz/support/traffic.h"
#include "game/review/review.h"

/* Seeds a game profile without its comments, where most mutations would be wasted. */
static void seed_profile(const char *name, const char *text, size_t size)
{
    buffer bare = {0};
    for (const char *end = text + size, *next; text < end; text = next) {
        next = memchr(text, '\n', (size_t)(end - text));
        next = next ? next + 1 : end;
        if (!strchr(";#\n", *text))
            buffer_append(&bare, text, (size_t)(next - text));
    }
    traffic_seed(name, buffer_text(&bare), bare.size + 1, 4);
    buffer_free(&bare);
}

void fuzz_prepare(void)
{
    static const char *const paths[] = {"tests/fixtures/tiny-game.ini",
                                        "tests/fixtures/text-game.ini",
                                        "contrib/godot-coop/peertop.ini"};
    for (const builtin_file *file = builtin_files; file->name; file++)
        if (strncmp(file->name, "games/", 6) == 0)
            seed_profile(file->name, (const char *)file->text, file->size);
    for (size_t i = 0; i < COUNT(paths); i++) {
        buffer text = {0};
        read_file(paths[i], &text);
        seed_profile(paths[i], text.data, text.size);
        buffer_free(&text);
    }
}

void fuzz_one(bytes input)
{
    size_t size = strnlen((const char *)input.data, input.size);
    pt_error error;
    ini_file file;
    if (!ini_read_text("game.ini", (const char *)input.data, size, &file, &error))
        return;
    words findings = {0};
    game_profile *profile = game_profile_compile(&file, &error);
    expect(review_game_profile(&file, &findings) ? profile != NULL : findings.count > 0);
    words_free(&findings);
    ini_free(&file);
    expect(profile || strstr(error.text, "game.ini"));
    if (!profile)
        return;
    input = (bytes){input.data + size, input.size - size};
    take_byte(&input);
    rig played;
    rig_open(&played, profile);
    traffic_play(&played, input);
    rig_close(&played);
    game_profile_free(profile);
}
