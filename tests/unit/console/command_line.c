/* Where the free text of a typed command starts, and what a usage line means. */
#include "support/unit.h"

#include "console/commands/command_line.h"
#include "wire/usage.h"

static command_def commands[] = {{.name = "kick", .usage = "PEER [REASON...]", .destructive = true},
                                 {.name = "say", .usage = "TEXT..."},
                                 {.name = "give", .usage = "PEER ITEM"}};
static setting_def settings[] = {{.field = {"motd", PT_TEXT, NULL}},
                                 {.field = {"gravity", PT_FLOAT, NULL}}};
static profile_macro macros[] = {{.name = "warn", .run = "kick $peer $1 $args"},
                                 {.name = "out", .run = "kick --force $peer get :'( :'( 'em"},
                                 {.name = "hint", .run = "say \"--force\" $args"}};

/* `wanted` is the command's words, each followed by |, and then ! if it is forced. */
static void expect_request(const char *text, pt_id selected, const char *wanted)
{
    static session_mirror session;
    const profile own = {.macros = macros, .macro_count = COUNT(macros)};
    session.commands = commands;
    session.command_count = COUNT(commands);
    session.settings = settings;
    session.setting_count = COUNT(settings);
    command_line typed;
    admin_command built = {0};
    pt_error error;
    buffer got = {0};
    bool ok = command_line_split(text, &own, &session, selected, &typed, &error) &&
              admin_command_build(&own, &typed.parts, selected, &built, &error);
    for (size_t i = 0; ok && i < built.line.count; i++)
        buffer_printf(&got, "%s|", built.line.items[i]);
    buffer_puts(&got, !ok ? error.text : typed.force || built.force ? "!" : "");
    assert_string_equal(buffer_text(&got), wanted);
    buffer_free(&got);
    admin_command_free(&built);
    words_free(&typed.parts);
}

TEST(free_text_is_kept_as_it_was_typed)
{
    expect_request("kick Mika don't do that :'(", 0, "kick|Mika|don't do that :'(|");
    expect_request(" kick 'Big Bob'  \"so\"  he said \\ ", 0, "kick|Big Bob|\"so\"  he said \\|");
    expect_request("ban Mika 1h 'cause 6\" nails", 0, "ban|Mika|1h|'cause 6\" nails|");
    expect_request("run say \"open", 0, "say|\"open|");
    expect_request("set motd it's 'on", 0, "set|motd|it's 'on|");
    expect_request("kick Mika \"in \\\"quotes\\\" \"", 0, "kick|Mika|in \"quotes\" |");
}

TEST(other_arguments_are_still_words)
{
    expect_request("kick \"Big Bob spam", 0, "a quote is not closed: \"Big Bob spam");
    expect_request("give name:'Big Bob' a b", 0, "give|name:Big Bob|a|b|");
    expect_request("set gravity 1 2", 0, "usage: set KEY [VALUE]");
}

TEST(force_is_a_flag_only_around_the_text)
{
    expect_request("kick Ana --force", 0, "kick|Ana|!");
    expect_request("kick --force Ana it's late", 0, "kick|Ana|it's late|!");
    expect_request("kick Ana 'too late' --force ", 0, "kick|Ana|too late|!");
    expect_request("kick Ana no --force needed", 0, "kick|Ana|no --force needed|");
    expect_request("kick Ana \"--force\"", 0, "kick|Ana|--force|");
    expect_request("say use the --force", 0, "say|use the --force|");
}

TEST(a_macro_takes_free_text_and_has_its_own_force)
{
    expect_request("warn Mika 2nd \"no :'(", 0, "kick|Mika|2nd|\"no :'(|");
    expect_request("run warn 2nd 'tis  so", 7, "kick|id:7|2nd|'tis  so|");
    expect_request("warn \"--force\" \"--force\"", 7, "kick|id:7|--force|--force|");
    expect_request("out", 7, "kick|id:7|get|:'(|:'(|'em|!");
    expect_request("hint", 0, "say|--force|");
}

TEST(only_the_whole_word_peer_is_a_peer)
{
    static const char *const others[] = {"PEERS", "[PEERS...]", "PEER_COUNT", "MAX_PEER", "A PEER"};
    for (size_t i = 0; i < COUNT(others); i++)
        assert_false(usage_of(others[i]).takes_peer);
    assert_true(usage_of(" [PEER]").takes_peer);
    assert_true(usage_of("PEER  [REASON...]").takes_reason);
    assert_false(usage_of("PEER [REASON_CODE]").takes_reason);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(free_text_is_kept_as_it_was_typed),
        cmocka_unit_test(other_arguments_are_still_words),
        cmocka_unit_test(force_is_a_flag_only_around_the_text),
        cmocka_unit_test(a_macro_takes_free_text_and_has_its_own_force),
        cmocka_unit_test(only_the_whole_word_peer_is_a_peer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
