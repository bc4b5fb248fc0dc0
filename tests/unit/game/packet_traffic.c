/* Which kinds, types and fields a game profile gives each packet's bytes to. */
#include "support/unit.h"

#include "base/parse.h"
#include "game/game_session.h"
#include "support/offline_mirror.h"

#define GAME "[game]\nname = test\nback_to_back = 1\n"
#define HEAD GAME "[record Unit]\nhp = int\n"

/* A player sends the packet ten times a second. `wanted` is "name bytes updates; ...", per packet.
 */
static void assert_counts(const char *text, uint8_t channel, const char *hex, const char *wanted)
{
    offline_mirror console;
    game_session game;
    ini_file file;
    pt_error error;
    buffer bytes = {0}, found = {0};
    require(ini_read_text("g.ini", text, strlen(text), &file, &error) && hex_parse(hex, &bytes));
    game_profile *profile = game_profile_compile(&file, &error);
    assert_string_equal(profile ? "" : error.text, "");
    offline_mirror_open(&console);
    require(game_session_open(&game,
                              &(game_session_config){.profile = profile,
                                                     .admin.session = "game",
                                                     .offline = &console.config,
                                                     .watch_only = "it is a test"},
                              &error));
    tracked_peer *peer =
        tracker_add_peer(&game.tracker, pt_agent_add_peer(game.agent, 0, NULL, "udp"), NULL, 0);
    for (int tick = 0; tick <= 20; tick++, console.now_ms += 100) {
        game.tracker.now_ms = (uint64_t)console.now_ms;
        game_session_update(&game);
        game_session_read(&game, peer,
                          &(game_packet){.from_player = true,
                                         .channel = channel,
                                         .data = (const uint8_t *)bytes.data,
                                         .size = bytes.size});
    }
    const mirror_traffic *row = id_map_first(&console.mirror->traffic.rows);
    for (; row; row = id_map_next(row)) {
        assert_true(row->counted.out_bytes == 0);
        if (row->group == TYPE_OVERHEAD)
            continue;
        buffer_separate(&found, "; ");
        buffer_printf(&found, "%s %g %g", row->name, row->counted.in_bytes / 10,
                      row->counted.updates / 10);
    }
    assert_string_equal(buffer_text(&found), wanted);
    buffer_free(&found);
    buffer_free(&bytes);
    game_session_close(&game);
    mirror_destroy(console.mirror);
    game_profile_free(profile);
    ini_free(&file);
}

#define MOVE "[packet Move]\nfrom = both\ntype = u8 is 1\nid = u8\nhp = u16le\nupdate Unit = id\n"
#define PING "[packet Ping]\nfrom = both\ntype = u8 is 2\n"

TEST(each_message_of_a_packet_has_its_kind)
{
    assert_counts(HEAD MOVE PING, 1, "01076400 01086400 02 ffffff",
                  "Move 8 2; Ping 1 1; unknown 3 1; Unit 8 2; Unit.hp 4 2");
    assert_counts(HEAD MOVE, 0, "01076400 aabb", "Move 6 1; Unit 4 1; Unit.hp 2 1");
    assert_counts(HEAD MOVE, 0, "010764", "broken 3 1");
}

TEST(without_layouts_the_channel_is_the_kind)
{
    assert_counts(GAME, 2, "010203", "channel 2 3 1");
    assert_counts(GAME, 200, "01", "channel 16 and up 1 1");
}

TEST(a_list_gives_each_record_its_own_bytes)
{
    assert_counts(
        GAME "[record Unit]\nnote = text\n"
             "[group unit]\nid = u8\nnote = str8\nupdate Unit = id\n"
             "[packet List]\nfrom = both\ntick = u32le\ncount = u8\nunits = unit times count\n",
        0, "00000000 02 07 024142 08 0143", "List 12 1; Unit 7 2; Unit.note 5 2");
}

TEST(no_byte_is_given_to_two_records)
{
    assert_counts(HEAD "[record Pet]\nage = int\n"
                       "[packet Both]\nfrom = both\nid = u8\nraw = u16le\nage = u32le\n"
                       "let hp = raw + 1\nupdate Unit = id\nupdate Pet = id\n",
                  0, "07 6400 01000000", "Both 7 1; Unit 3 1; Unit.hp 2 1; Pet 4 1; Pet.age 4 1");
}

TEST(a_json_field_has_the_bytes_of_its_value)
{
    /* {"id":7,"hp":100} */
    assert_counts(HEAD "[packet State]\nfrom = both\nparse as = json\nid = int\nhp = int\n"
                       "update Unit = id\n",
                  0, "7b226964223a372c226870223a3130307d", "State 17 1; Unit 17 1; Unit.hp 3 1");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_message_of_a_packet_has_its_kind),
        cmocka_unit_test(without_layouts_the_channel_is_the_kind),
        cmocka_unit_test(a_list_gives_each_record_its_own_bytes),
        cmocka_unit_test(no_byte_is_given_to_two_records),
        cmocka_unit_test(a_json_field_has_the_bytes_of_its_value),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
