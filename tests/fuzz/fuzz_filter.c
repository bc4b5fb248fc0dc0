/* The input is a byte that selects a table, then a filter. A filter reported as impossible must
 * match no row, and `not` must match exactly the rows that the filter does not. */
#include "console/filter/review.h"
#include "console/filter/sorted_rows.h"
#include "console/find/find_query.h"
#include "fuzz/support/fake_conn.h"

enum { KINDS = ROWS_TRAFFIC + 1 };

static session_mirror *mirror;

void fuzz_prepare(void)
{
    static const char *const lines[] = {
        "removed --since -2h type=Player id=3 \"a --until b\" --until '21:00'",
        "type=Player and not (hp<20 || owner != 'Mika') or élodie",
        "ping > 0.1 s && loss <= 5 % or in >= 4KiB/s time < 1h 30 min or time = 1:02:03",
        "!(id>1 id<1) sync=ok state!~silent host==yes simulated=null details~hits",
        "time > 21:04:11.5 or joined <= 2026-03-01T21:04:11+02:00 or expires = never",
        "fields.hp ≥ 2 mood=angry details.hits≠2 \"not\" (x) kind=join hex=4041 via=udp"};
    for (size_t i = 0; i < COUNT(lines) * KINDS; i++) {
        buffer input = {0};
        buffer_printf(&input, "%zu%s", i % KINDS, lines[i / KINDS]);
        seed_buffer(&input);
        buffer_free(&input);
    }
    buffer transcript = {0};
    sample_transcript(&transcript);
    mirror = xcheck(mirror_create());
    expect(apply_all(mirror, bytes_in(&transcript)));
    buffer_free(&transcript);
}

static size_t count_rows(row_kind kind, const filter *only)
{
    sorted_rows rows = {.unfolded = true};
    sorted_rows_build(&rows, kind, (cell_source){.session = mirror}, only,
                      &(sort_order){.by = columns_of(kind)[0]});
    size_t count = rows.count;
    sorted_rows_free(&rows);
    return count;
}

static bool is_impossible(const filter *only, const session_mirror *session)
{
    words findings = {0};
    filter_verdict verdict = filter_review(only, session, &findings);
    expect((verdict == FILTER_SOUND) == (findings.count == 0));
    words_free(&findings);
    return verdict == FILTER_IMPOSSIBLE;
}

static void expect_opposites(row_kind kind, const char *text)
{
    char *same = xformat("not not ( %s )", text);
    filter *plain = filter_parse(kind, same, NULL);
    filter *negated = filter_parse(kind, same + strlen("not "), NULL);
    if (plain && negated)
        expect(count_rows(kind, plain) + count_rows(kind, negated) == count_rows(kind, NULL));
    filter_free(plain);
    filter_free(negated);
    free(same);
}

static void parse_as_search(const char *text)
{
    find_query query;
    pt_error error = {0};
    expect(find_query_parse(text, mirror, &query, &error) ? *query.reading : *error.text);
    find_query_free(&query);
}

void fuzz_one(bytes input)
{
    row_kind kind = take_byte(&input) % KINDS;
    char *text = text_of(input);
    pt_error error;
    filter *only = filter_parse(kind, text, &error);
    expect(only || strncmp(error.text, "at character ", 13) == 0);
    bool impossible = is_impossible(only, NULL);
    expect(is_impossible(only, mirror) == impossible);
    expect(count_rows(kind, only) == 0 || !impossible);
    if (only && !strchr(text, ')'))
        expect_opposites(kind, text);
    parse_as_search(text);
    filter_free(only);
    free(text);
}
