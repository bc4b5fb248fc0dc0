/* An INI entry reads the same whether inih parses its value or ini_unwrap_value() does. */
#include "support/unit.h"

#include "base/rng.h"
#include "config/builtin.h"
#include "config/iniline.h"

typedef struct totals {
    size_t entries, plain, errors;
} totals;

static void assert_entry_matches_line(const ini_entry *entry, const char *line)
{
    buffer value = {0};
    bool quoted;
    size_t key_size = strcspn(line, "=:");
    require(ini_unwrap_value(line + key_size + 1, &value, &quoted));
    assert_string_equal(entry->value, buffer_text(&value));
    assert_int_equal(entry->quoted, quoted);
    while (line[key_size - 1] == ' ')
        key_size--;
    assert_int_equal(strlen(entry->key), key_size);
    assert_memory_equal(entry->key, line, key_size);
    buffer_free(&value);
}

static void assert_entries_match(const ini_file *file, const char *text, size_t size, totals *seen)
{
    buffer line = {0};
    int number = 0;
    for (size_t i = 0; i < file->count; i++) {
        for (size_t j = 0; j < file->sections[i].count; j++) {
            const ini_entry *entry = &file->sections[i].entries[j];
            for (; number < entry->line; number++)
                ini_take_line(&text, &size, &line);
            assert_entry_matches_line(entry, buffer_text(&line));
            seen->entries++;
            seen->plain += ini_line_is_plain(buffer_text(&line));
        }
    }
    buffer_free(&line);
}

/* A comment changes no meaning, and keeps the line's value from inih. */
static void append_with_comments(buffer *out, const char *text, size_t size)
{
    buffer line = {0};
    while (size > 0) {
        ini_take_line(&text, &size, &line);
        buffer_printf(out, "%s ;\n", buffer_text(&line));
    }
    buffer_free(&line);
}

static void assert_both_paths_agree(const char *text, size_t size, totals *seen)
{
    buffer commented = {0};
    ini_file as_written;
    ini_file without_inih;
    pt_error error = {0};
    pt_error other_error = {0};
    append_with_comments(&commented, text, size);
    bool ok = ini_read_text("a.ini", text, size, &as_written, &error);
    assert_int_equal(
        ini_read_text("a.ini", commented.data, commented.size, &without_inih, &other_error), ok);
    /* What an error quotes may include the added comment. */
    const char *quote = strstr(error.text, ", not \"");
    assert_memory_equal(error.text, other_error.text,
                        quote ? (size_t)(quote - error.text) : strlen(error.text) + 1);
    assert_entries_match(&as_written, text, size, seen);
    totals others = {0};
    assert_entries_match(&without_inih, text, size, &others);
    assert_int_equal(as_written.count, without_inih.count);
    for (size_t i = 0; i < as_written.count; i++)
        assert_int_equal(as_written.sections[i].count, without_inih.sections[i].count);
    seen->errors += !ok;
    ini_free(&as_written);
    ini_free(&without_inih);
    buffer_free(&commented);
}

TEST(every_shipped_entry_reads_the_same_and_inih_reads_most)
{
    totals seen = {0};
    for (const builtin_file *file = builtin_files; file->name; file++)
        assert_both_paths_agree((const char *)file->text, file->size, &seen);
    assert_int_equal(seen.errors, 0);
    assert_true(seen.entries > 500 && seen.plain > seen.entries * 9 / 10);
}

static void append_random(buffer *out, rng *random, uint32_t most)
{
    static const char *const pieces[] = {"a",
                                         "key",
                                         "7",
                                         "x y",
                                         " ",
                                         "  ",
                                         "\t",
                                         "\f",
                                         "\xc2\xa0",
                                         "=",
                                         ":",
                                         ";",
                                         " ;",
                                         "#",
                                         " #",
                                         "\"",
                                         "\"q ; r\"",
                                         "'",
                                         "'s'",
                                         "\\",
                                         "[",
                                         "]",
                                         "\xc3\xa0",
                                         "\xe2\x80\x9c",
                                         "\xe2\x80\x9d",
                                         "\x1c"};
    for (uint32_t count = rng_below(random, most + 1); count > 0; count--)
        buffer_puts(out, pieces[rng_below(random, rng_below(random, 2) ? 7 : COUNT(pieces))]);
}

TEST(random_entries_read_the_same)
{
    static const char *const line_ends[] = {"\n", "\r\n", "\r"};
    rng random = {.state = 14};
    totals seen = {0};
    for (int round = 0; round < 20000; round++) {
        buffer text = {0};
        buffer_puts(&text, "[section]\n");
        for (uint32_t lines = 1 + rng_below(&random, 3); lines > 0; lines--) {
            append_random(&text, &random, 2);
            buffer_puts(&text, rng_below(&random, 20) ? "k = " : "");
            append_random(&text, &random, 5);
            buffer_puts(&text, line_ends[rng_below(&random, COUNT(line_ends))]);
        }
        assert_both_paths_agree(text.data, text.size, &seen);
        buffer_free(&text);
    }
    assert_true(seen.plain > 5000 && seen.entries - seen.plain > 5000 && seen.errors > 500);
}

TEST(lines_near_the_size_of_inihs_buffer_read_the_same)
{
    for (int size = 1; size < 420; size++) {
        totals seen = {0};
        char *long_value = text_format("[s]\nk = %0*d\nnext = 2\n", size, 1);
        char *long_key = text_format("[s]\n%0*d=1\nnext = 2\n", size, 1);
        assert_both_paths_agree(long_value, strlen(long_value), &seen);
        assert_both_paths_agree(long_key, strlen(long_key), &seen);
        assert_int_equal(seen.entries, size < 128 ? 4 : 2);
        free(long_value);
        free(long_key);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_shipped_entry_reads_the_same_and_inih_reads_most),
        cmocka_unit_test(random_entries_read_the_same),
        cmocka_unit_test(lines_near_the_size_of_inihs_buffer_read_the_same),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
