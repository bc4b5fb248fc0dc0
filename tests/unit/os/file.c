/* Open files, locks and paths, through the interface that every platform must provide. */
#include "support/unit.h"

#include "os/file.h"
#include "os/fs.h"
#include "os/path.h"
#include "os/temp_dir.h"

TEST(a_created_file_is_locked_and_is_replaced_only_on_request)
{
    os_file *first, *second;
    require(os_file_create("made", false, &first) == OS_OPEN_OK);
    assert_true(os_file_write(first, "abcdef", 6));
    assert_int_equal(os_file_create("made", false, &second), OS_OPEN_EXISTS);
    assert_int_equal(os_file_create("made", true, &second), OS_OPEN_LOCKED);
    assert_null(second);
    assert_int_equal(os_file_size(first), 6);
    os_file_close(first);
    require(os_file_create("made", true, &second) == OS_OPEN_OK);
    assert_int_equal(os_file_size(second), 0);
    os_file_close(second);
}

TEST(a_duplicate_outlives_its_original_and_the_files_name)
{
    char bytes[8] = "";
    require(os_replace_file("read", "abcdef", 6, NULL));
    os_file *original = os_file_open("read");
    require(original);
    os_file *copy = os_file_duplicate(original);
    os_file_close(original);
    assert_true(os_file_is_at(copy, "./read"));
    require(os_replace_file("read", "other", 5, NULL));
    assert_false(os_file_is_at(copy, "read"));
    assert_int_equal(os_file_read_at(copy, 2, bytes, sizeof bytes), 4);
    assert_string_equal(bytes, "cdef");
    os_file_close(copy);
}

TEST(a_lock_lasts_until_its_file_is_closed)
{
    os_file *held, *refused;
    require(os_file_lock("lock", &held, NULL) == OS_OPEN_OK);
    assert_true(os_is_locked("lock"));
    assert_int_equal(os_file_lock("lock", &refused, NULL), OS_OPEN_LOCKED);
    os_file_close(held);
    assert_false(os_is_locked("lock"));
    assert_int_equal(os_file_lock("missing/lock", &refused, NULL), OS_OPEN_FAILED);
}

TEST(a_temporary_folder_is_removed_with_its_contents)
{
    char *folder = os_temp_dir_create("peertop-test-", NULL);
    require(folder);
    char *inner = text_format("%s/a/b", folder);
    require(inner && os_make_dirs(inner, NULL));
    assert_string_equal(os_path_name(inner), "b");
    os_temp_dir_remove(folder);
    assert_false(os_exists(folder));
    free(inner);
    free(folder);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_created_file_is_locked_and_is_replaced_only_on_request),
        cmocka_unit_test(a_duplicate_outlives_its_original_and_the_files_name),
        cmocka_unit_test(a_lock_lasts_until_its_file_is_closed),
        cmocka_unit_test(a_temporary_folder_is_removed_with_its_contents)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
