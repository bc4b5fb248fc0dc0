/* A live session and player refuse a NULL in place of what a call needs. */
#include "support/unit.h"

#include "peertop/exchange.h"

TEST(a_schema_refuses_null)
{
    pt_schema *schema = pt_schema_create();
    pt_error error;
    assert_int_equal(pt_schema_add_type(schema, NULL, &error), -1);
    assert_contains(error.text, "`type` is NULL");
    assert_int_equal(pt_schema_add_type(schema, &(pt_schema_type){"Door", NULL, 2}, &error), -1);
    assert_contains(error.text, "`fields` is NULL");
    assert_int_equal(pt_schema_add_setting(schema, NULL, NULL), -1);
    assert_int_equal(pt_schema_add_type(schema, &(pt_schema_type){.name = "Door"}, NULL), 0);
    assert_false(pt_schema_type_at(schema, 0, NULL));
    pt_schema_destroy(schema);
}

TEST(a_session_and_its_player_refuse_null)
{
    pt_schema *schema = pt_schema_create();
    pt_session_config config = pt_session_defaults();
    config.schema = schema;
    config.address = "127.0.0.1:0";
    pt_session *session = pt_session_create(&config, NULL);
    require(session);
    pt_player_config joining = pt_player_defaults();
    joining.schema = schema;
    joining.address = pt_session_address(session);
    pt_player *player = pt_player_connect(&joining, NULL);
    pt_error error;

    assert_false(pt_session_add_method(session, NULL, &error));
    assert_contains(error.text, "`method` is NULL");
    assert_false(pt_session_set_pace(session, NULL, NULL));
    assert_false(pt_session_add_input_stream(session, NULL, NULL));
    assert_false(pt_session_add_snapshot_stream(session, NULL, NULL));
    assert_false(pt_player_add_method(player, NULL, NULL));
    assert_false(pt_player_set_pace(player, NULL, NULL));
    assert_true(pt_player_add_method(player, &(pt_method){1, PT_TO_SESSION}, NULL));
    assert_true(pt_player_add_input_stream(player, 1, NULL));
    for (uint64_t end_ms = pt_now_ms() + 5000; !pt_player_id(player) && pt_now_ms() < end_ms;) {
        pt_session_update(session, pt_now_ms());
        pt_player_update(player, pt_now_ms());
    }
    require(pt_player_id(player));
    assert_false(pt_session_peer(session, pt_player_id(player), NULL));
    assert_false(pt_session_recent_events(session, NULL, 8));
    assert_false(pt_session_request(session, pt_player_id(player), NULL, NULL));
    assert_false(pt_player_request(player, NULL, NULL));
    assert_false(pt_player_request(player, &(pt_query){1, {NULL, 4}}, &error));
    assert_contains(error.text, "data` is NULL");
    assert_false(pt_player_act(player, NULL));
    assert_false(pt_player_send_input(player, 1, (pt_bytes){NULL, 4}));
    pt_player_destroy(player);
    pt_session_destroy(session);
    pt_schema_destroy(schema);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_schema_refuses_null),
                                       cmocka_unit_test(a_session_and_its_player_refuse_null)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
