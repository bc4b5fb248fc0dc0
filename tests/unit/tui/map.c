/* The map's choice of fields, planes and scales. */
#include <math.h>

#include "base/rng.h"
#include "support/unit.h"
#include "tui/map/axes.h"
#include "tui/map/scene.h"
#include "tui/map/trails.h"

#define FIELDS(...)                                                                                \
    (pt_field[])                                                                                   \
    {                                                                                              \
        __VA_ARGS__,                                                                               \
        {                                                                                          \
            0                                                                                      \
        }                                                                                          \
    }
#define F(field_name, field_kind)                                                                  \
    {                                                                                              \
        .name = (field_name), .kind = PT_##field_kind                                              \
    }

static map_types found;

/* The names of the fields that are taken for the position of a Ship, with a space after each. */
static const char *position_of(pt_field *fields, const char *named)
{
    static char names[256];
    static session_mirror session;
    record_type type = {.name = (char[]){"Ship"}, .fields = fields};
    char list[128] = "";
    size_t player = 0;
    while (fields[type.count].name)
        type.count++;
    text_copy(list, sizeof list, named);
    session.types[3] = &type;
    map_types_find(&found, &session, &(profile_map){.position = list}, &player);
    session.types[3] = NULL;
    buffer text = {0};
    for (size_t i = 0; found.count && i < found.items[0].field_count; i++)
        buffer_printf(&text, "%s ", fields[found.items[0].fields[i]].name);
    text_copy(names, sizeof names, text_from(&text).text);
    return names;
}

TEST(a_position_is_found_by_kind_and_name)
{
    assert_string_equal(position_of(FIELDS(F("target_pos", VEC3), F("Position", VEC3)), ""),
                        "Position ");
    assert_true(found.has_z);
    assert_string_equal(position_of(FIELDS(F("velocity", VEC2), F("spot", VEC2)), ""), "spot ");
    assert_false(found.has_z);
    assert_string_equal(position_of(FIELDS(F("z", FLOAT), F("y", INT), F("x", FLOAT)), ""),
                        "x y z ");
    assert_string_equal(
        position_of(FIELDS(F("vx", INT), F("vy", INT), F("posX", INT), F("posY", INT)), ""),
        "posX posY ");
    assert_string_equal(position_of(FIELDS(F("position", INT), F("x", INT), F("y", TEXT),
                                           F("tint", VEC3), F("q", VEC4)),
                                    ""),
                        "");
}

TEST(the_profile_names_a_position_for_all_types_or_for_one)
{
    pt_field *fields =
        FIELDS(F("position", VEC3), F("lat", FLOAT), F("lon", FLOAT), F("aim", VEC2));
    assert_string_equal(position_of(fields, "lon, lat"), "lon lat ");
    assert_string_equal(position_of(fields, "lon, lat, ship.aim"), "aim ");
    assert_string_equal(position_of(fields, "Shipwreck.aim, Buoy.aim, lon"), "position ");
}

static map_bounds box(double x, double y, double z)
{
    map_bounds bounds = bounds_empty();
    bounds_add(&bounds, (double[]){0, 0, isnan(z) ? NAN : 0});
    bounds_add(&bounds, (double[]){x, y, z});
    return bounds;
}

TEST(the_plane_hides_the_flattest_axis_and_changes_only_for_a_much_better_one)
{
    map_bounds y_up = box(90, 4, 60), z_up = box(90, 60, 4), cube = box(90, 60, 50);
    map_bounds flat = box(5, 0, NAN);
    assert_int_equal(plane_choose(&y_up, PLANES), PLANE_XZ);
    assert_int_equal(plane_choose(&z_up, PLANE_XZ), PLANE_XY);
    assert_int_equal(plane_choose(&cube, PLANE_XZ), PLANE_XZ);
    assert_int_equal(plane_choose(&flat, PLANES), PLANE_XY);
}

TEST(a_fit_shows_every_point_and_seldom_moves_for_one_that_walks_away)
{
    rng random = {1};
    for (int round = 0; round < 200; round++) {
        double unit = pow(10, (int)rng_below(&random, 14) - 3), dots[2];
        double at[AXES] = {unit * 1000 * rng_unit(&random), 0, -unit};
        viewport port = {
            .plane = PLANE_XZ, .flipped = round % 2, .size = {140, 56}, .fitted = bounds_empty()};
        int moves = 0;
        for (int step = 0; step < 500; step++) {
            map_bounds content = bounds_empty();
            double scale = port.scale;
            at[AXIS_X] += unit * rng_unit(&random);
            at[AXIS_Z] -= unit * rng_unit(&random);
            bounds_add(&content, at);
            viewport_fit(&port, &content);
            assert_true(viewport_project(&port, at, dots));
            moves += scale != port.scale;
        }
        assert_in_range(moves, 1, 30);
        for (int i = 0; i < 300; i++)
            viewport_zoom(&port, round % 2 ? 1.5 : 1 / 1.5, at);
        assert_in_range(axes_label_width(&port), 1, 20);
    }
}

TEST(an_outlier_is_left_out_of_the_fit_but_a_wide_world_is_not)
{
    map_point points[] = {
        {.at = {0, 0, 0}}, {.at = {5, 0, 9}}, {.at = {-3, NAN, 1}}, {.at = {1e9, 0, 0}}};
    static map_scene scene;
    scene = (map_scene){.points = points, .count = COUNT(points)};
    assert_true(scene_bounds(&scene, false).high[AXIS_X] == 5);
    assert_true(scene_bounds(&scene, true).high[AXIS_X] == 1e9);
    points[1].at[AXIS_X] = 4e8;
    points[2].at[AXIS_X] = -3e8;
    assert_true(scene_bounds(&scene, false).high[AXIS_X] == 1e9);
}

TEST(a_teleport_is_no_part_of_a_trail)
{
    trail_step steps[] = {
        {.at = {0, 0, NAN}}, {.at = {1, 0, NAN}}, {.at = {50, 0, NAN}}, {.at = {52, 0, NAN}}};
    const trail path = {.steps = steps, .count = COUNT(steps)};
    assert_false(trail_jumps_to(&path, 1));
    assert_true(trail_jumps_to(&path, 2));
    assert_false(trail_jumps_to(&path, 3));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_position_is_found_by_kind_and_name),
        cmocka_unit_test(the_profile_names_a_position_for_all_types_or_for_one),
        cmocka_unit_test(the_plane_hides_the_flattest_axis_and_changes_only_for_a_much_better_one),
        cmocka_unit_test(a_fit_shows_every_point_and_seldom_moves_for_one_that_walks_away),
        cmocka_unit_test(an_outlier_is_left_out_of_the_fit_but_a_wide_world_is_not),
        cmocka_unit_test(a_teleport_is_no_part_of_a_trail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
