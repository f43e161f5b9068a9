#include <sys/stat.h>
#include <unistd.h>

#include "core/base/files.h"
#include "results/store/lock.h"
#include "results/store/part_file.h"
#include "support/assertions.h"

static Status write_job_part(const char *directory, Error *err)
{
    g_autoptr(Row) row = row_new();
    row_set_double(row, "dev_f1", 0.5);
    g_autoptr(ArrayMap) arrays = array_map_new();
    array_map_put_array(arrays, "row", ARRAY_F32, 2, 0, (float[]){1, 2}); /* the name of a part file's own row */
    return part_file_write(directory, PART_JOB, "a1", row, arrays, err);
}

TEST(test_part_file_round_trips_and_is_rejected_at_every_truncation)
{
    Error err;
    mkdir("complete", 0777);
    assert_ok(write_job_part("complete", &err));
    g_autoptr(Row) row = nullptr;
    g_autoptr(ArrayMap) arrays = array_map_new();
    assert_true(part_file_read("complete", PART_JOB, "a1", &row, arrays));
    assert_near(row_get_double(row, "dev_f1"), 0.5, 0);
    assert_near(((const float *)array_map_get_data(arrays, "row"))[1], 2, 0);
    assert_false(part_file_read("complete", PART_SHARED, "a1", nullptr, nullptr));
    for (off_t size = (off_t)part_directory_get_byte_count("complete"); size--;) {
        assert_int_equal(truncate("complete/job-a1", size), 0);
        assert_false(part_file_read("complete", PART_JOB, "a1", nullptr, nullptr));
    }
}

TEST(test_part_file_fails_with_its_path_in_missing_directory)
{
    Error err;
    check_status(write_job_part("absent", &err), STATUS_FAILED, &err, "absent/job-a1", __FILE__, __LINE__);
    check_status(part_file_wait_for_arrays("absent", PART_JOB, "a1", nullptr, nullptr, &err), STATUS_FAILED, &err,
                 "absent/job-a1", __FILE__, __LINE__);
}

TEST(test_part_file_is_rejected_or_unchanged_after_each_bit_flip)
{
    Error err;
    mkdir("flipped", 0777);
    assert_ok(write_job_part("flipped", &err));
    g_autofree char *bytes = nullptr;
    size_t byte_count;
    assert_true(g_file_get_contents("flipped/job-a1", &bytes, &byte_count, nullptr));
    for (size_t i = 0; i < byte_count; i++) {
        bytes[i] ^= 4;
        assert_true(g_file_set_contents_full("flipped/job-a1", bytes, (gssize)byte_count, G_FILE_SET_CONTENTS_NONE,
                                             0666, nullptr));
        bytes[i] ^= 4;
        g_autoptr(Row) row = nullptr;
        g_autoptr(ArrayMap) arrays = array_map_new();
        if (!part_file_read("flipped", PART_JOB, "a1", &row, arrays))
            continue;
        assert_near(row_get_double(row, "dev_f1"), 0.5, 0); /* the byte was padding */
        assert_memory_equal(array_map_get_data(arrays, "row"), ((float[]){1, 2}), 2 * sizeof(float));
    }
}

static bool request_stop()
{
    return true;
}

TEST(test_wait_for_arrays_ends_on_stop_request)
{
    Error err;
    assert_int_equal(part_file_wait_for_arrays(".", PART_JOB, "a1", request_stop, nullptr, &err), STATUS_STOPPED);
}

static void *write_job_part_after_delay(void *directory)
{
    Error err;
    g_usleep(20'000);
    return write_job_part(directory, &err) == STATUS_OK ? directory : nullptr;
}

TEST(test_wait_for_arrays_retries_until_part_file_exists)
{
    Error err;
    mkdir("delayed", 0777);
    GThread *writer = g_thread_new("writer", write_job_part_after_delay, "delayed");
    assert_ok(part_file_wait_for_arrays("delayed", PART_JOB, "a1", nullptr, nullptr, &err));
    assert_non_null(g_thread_join(writer));
}

TEST(test_remove_temporaries_keeps_complete_parts_and_user_files)
{
    Error err;
    write_text_file("mixed/notes.tmp", "");
    write_text_file("mixed/job-b2.node.17.tmp", "incomplete");
    write_text_file("mixed/merged.node.17.tmp", "incomplete");
    assert_ok(write_job_part("mixed", &err));
    GPtrArray *ids[PART_KIND_COUNT];
    part_directory_list_ids("mixed", ids);
    for (PartKind kind = 0; kind < PART_KIND_COUNT; kind++) {
        assert_int_equal(ids[kind]->len, kind == PART_JOB);
        g_ptr_array_unref(ids[kind]);
    }
    part_directory_remove_temporaries("mixed");
    g_auto(GStrv) names = directory_list_names("mixed");
    assert_true(g_strv_equal((StringList)names, STRING_LIST("job-a1", "notes.tmp")));
}

TEST(test_lock_is_exclusive_and_removes_its_files_on_release)
{
    Error err;
    Lock *lock, *second_lock;
    assert_ok(lock_acquire("r.h5", &lock, &err));
    assert_input_error(lock_acquire("r.h5", &second_lock, &err), "locked by another run");
    RunningTask first_task = {{"a1"}, {"a1"}, 100, "node1"}, second_task = {{"b2"}, {"c3"}, 200, "node2"};
    g_autoptr(GPtrArray) tasks = g_ptr_array_new();
    g_ptr_array_add(tasks, &first_task);
    g_ptr_array_add(tasks, &second_task);
    lock_write_running_tasks(lock, tasks, 250);
    g_ptr_array_remove_index(tasks, 0);
    lock_write_running_tasks(lock, tasks, 300);
    g_autoptr(LockStatus) status = lock_read_status("r.h5");
    assert_true(g_str_has_prefix(status->holder, "process "));
    assert_int_equal(status->running_tasks->len, 1);
    assert_string_equal(g_array_index(status->running_tasks, RunningTask, 0).job_id.text, "c3");
    assert_string_equal(g_array_index(status->running_tasks, RunningTask, 0).host_name, "node2");
    assert_int_equal(status->end_time, 300);
    lock_release(lock);
    assert_null(lock_read_status("r.h5"));
    assert_false(g_file_test("r.h5.parts", G_FILE_TEST_EXISTS));
    assert_input_error(lock_acquire("absent/r.h5", &lock, &err), "absent/r.h5.parts/lock");
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_part_file_round_trips_and_is_rejected_at_every_truncation),
        cmocka_unit_test(test_part_file_fails_with_its_path_in_missing_directory),
        cmocka_unit_test(test_part_file_is_rejected_or_unchanged_after_each_bit_flip),
        cmocka_unit_test(test_wait_for_arrays_ends_on_stop_request),
        cmocka_unit_test(test_wait_for_arrays_retries_until_part_file_exists),
        cmocka_unit_test(test_remove_temporaries_keeps_complete_parts_and_user_files),
        cmocka_unit_test(test_lock_is_exclusive_and_removes_its_files_on_release),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
