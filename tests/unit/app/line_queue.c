/* Every line given to a queue is either written, whole and in order, or counted at its gap. */
#include <stdio.h>
#include <unistd.h>

#include "app/line_queue.h"
#include "support/unit.h"

enum { LINES = 100000 };

static void warn(line_queue *self, const char *text)
{
    line_queue_add(self, text);
}

static void add_numbered(line_queue *queue, long count)
{
    for (long i = 0; i < count; i++) {
        char line[64];
        snprintf(line, sizeof line, "%ld is the number of this line", i);
        line_queue_add(queue, line);
    }
}

TEST(lines_lost_to_a_stall_are_counted_once_it_ends)
{
    int ends[2];
    char line[128];
    long next = 0, lost = 0;
    require(pipe(ends) == 0);
    FILE *writer = fdopen(ends[1], "w");
    require(writer);
    line_queue *queue = line_queue_open(writer, "the log", warn, NULL);
    FILE *reader = fdopen(ends[0], "r");
    require(queue && reader);
    add_numbered(queue, LINES);
    while (next < LINES && fgets(line, sizeof line, reader)) {
        if (strncmp(line, "lost ", 5) == 0) {
            assert_contains(line, " lines while the log could not be written\n");
            lost = strtol(line + 5, NULL, 10);
            next += lost;
        } else {
            assert_int_equal(strtol(line, NULL, 10), next++);
            assert_contains(line, " is the number of this line\n");
        }
    }
    assert_int_equal(next, LINES);
    assert_in_range(lost, 1, LINES - 1);
    line_queue_add(queue, "and on");
    assert_string_equal(fgets(line, sizeof line, reader), "and on\n");
    assert_false(line_queue_close(queue));
    fclose(reader);
    fclose(writer);
}

TEST(closing_writes_what_is_waiting)
{
    pt_error error;
    FILE *reader;
    long count = 0;
    line_queue *queue = line_queue_open_file("log", "the log", warn, &error);
    require(queue && !*error.text);
    add_numbered(queue, 1000);
    assert_true(line_queue_close(queue));
    require((reader = fopen("log", "r")));
    for (char line[128]; fgets(line, sizeof line, reader);)
        assert_int_equal(strtol(line, NULL, 10), count++);
    assert_int_equal(count, 1000);
    fclose(reader);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lines_lost_to_a_stall_are_counted_once_it_ends),
        cmocka_unit_test(closing_writes_what_is_waiting)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
