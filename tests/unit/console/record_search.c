/* A pass over records finds a plain word in the same ones as a search of their cells does. */
#include "support/unit.h"

#include <math.h>

#include "base/rng.h"
#include "base/text.h"
#include "console/filter/sorted_rows.h"
#include "support/offline_mirror.h"

enum { RECORDS = 200, WORDS = 800, TYPES = 2 };

static rng dice = {5};

static double any_real(void)
{
    static const double edges[] = {0, -0.0, NAN, INFINITY, -INFINITY, 9.96, 99.96, 0.995, 0.0012};
    if (rng_below(&dice, 3) == 0)
        return edges[rng_below(&dice, COUNT(edges))];
    return (rng_unit(&dice) - 0.3) * pow(10, (double)rng_below(&dice, 20) - 7);
}

static void populate(pt_agent *agent)
{
    static const pt_field fields[] = {{"hp", PT_INT, NULL},      {"Gold", PT_UINT, NULL},
                                      {"speed", PT_FLOAT, NULL}, {"at", PT_VEC3, NULL},
                                      {"awake", PT_BOOL, NULL},  {"mood", PT_ENUM, "Idle,r2d2,shy"},
                                      {"title", PT_TEXT, NULL},  {"address", PT_TEXT, NULL}};
    static const char *const texts[] = {"", "ÉLODIE", "Straße 12", "192.0.2.7"};
    require(pt_agent_add_type(agent, "Player", fields, COUNT(fields), NULL) == 0);
    require(pt_agent_add_type(agent, "Crate", fields + 2, 2, NULL) == 1);
    pt_agent_set_peer_name(agent, pt_agent_add_peer(agent, 1, "192.0.2.1:5000", "udp"), "Mika");
    for (pt_id i = 0; i < RECORDS; i++) {
        pt_value values[] = {
            pt_int((int64_t)rng_next(&dice) / (INT64_C(1) << rng_below(&dice, 63))),
            pt_uint(rng_next(&dice) >> rng_below(&dice, 64)),
            pt_float(any_real()),
            pt_vec3((float)any_real(), (float)any_real(), (float)any_real()),
            pt_bool(rng_below(&dice, 2)),
            pt_enum((int)rng_below(&dice, 3)),
            pt_text(texts[rng_below(&dice, COUNT(texts))]),
            pt_text(texts[rng_below(&dice, COUNT(texts))])};
        if (rng_below(&dice, 4) == 0)
            values[rng_below(&dice, COUNT(values))] = pt_none();
        require(pt_agent_set_record(agent, 1 + i * 37, i % TYPES, i % 3, values + 2 * (i % TYPES)));
    }
}

/* A piece of one record's cell, in quotes. */
static filter *any_word(cell_source at)
{
    buffer cell = {0};
    char piece[16], quoted[20];
    size_t columns = 0;
    while (record_columns[columns].key[0])
        columns++;
    at.row = mirror_find_record(at.session, 1 + rng_below(&dice, RECORDS) * 37);
    column_format(&record_columns[rng_below(&dice, 2) ? columns - 1 : rng_below(&dice, columns)],
                  &at, &cell);
    size_t start = rng_below(&dice, cell.size), size = 1 + rng_below(&dice, 6);
    text_clean(piece, sizeof piece, cell.data + start, MIN(size, cell.size - start));
    snprintf(quoted, sizeof quoted, "\"%s\"", piece);
    buffer_free(&cell);
    return filter_parse(ROWS_RECORDS, quoted, NULL);
}

TEST(a_word_is_found_in_the_records_whose_cells_show_it)
{
    static const char *const rare[] = {"100", "10.0", "-", "nan", "inf", "18446744073709551615"};
    offline_mirror offline;
    offline_mirror_open(&offline);
    pt_agent *agent =
        agent_create_offline(&(pt_agent_config){.session = "game"}, &offline.config, NULL);
    populate(agent);
    pt_agent_update(agent, (uint64_t)offline.now_ms);
    const record_store *records = &offline.mirror->records;
    assert_int_equal(records->count, RECORDS);

    for (size_t i = 0; i < WORDS; i++) {
        cell_source alone = {.session = offline.mirror, .hide_addresses = i % 2}, in_pass = alone;
        in_pass.fields = &(field_cache){0};
        filter *word =
            i < COUNT(rare) ? filter_parse(ROWS_RECORDS, rare[i], NULL) : any_word(alone);
        require(word);
        for (const mirror_record *one = records_first(records); one;
             one = records_next(records, one)) {
            alone.row = in_pass.row = one;
            if (filter_matches(word, &alone) != filter_matches(word, &in_pass))
                fail_msg("word %zu differs in record %d", i, (int)one->id);
        }
        filter_free(word);
    }
    pt_agent_destroy(agent);
    mirror_destroy(offline.mirror);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_word_is_found_in_the_records_whose_cells_show_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
