/* The scheduler with one worker and no MPI launcher. A task's request is its id, which selects its behaviour. */
#include <unistd.h>

#include "engine/scheduler/scheduler.h"
#include "support/assertions.h"

static TaskStatus handle_request(void *, const ArrayMap *shared_data, const GString *request, GString *reply)
{
    if (g_str_equal(request->str, "hang"))
        pause();
    if (g_str_equal(request->str, "slow"))
        g_usleep(G_USEC_PER_SEC / 4);
    if (g_str_equal(request->str, "exit"))
        _exit(3);
    if (g_str_equal(request->str, "abort"))
        g_error("assertion text");
    g_string_assign(reply, array_get_string(array_map_find_array(shared_data, "reply"), 0));
    return g_str_equal(request->str, "fatal") ? TASK_FATAL_ERROR : TASK_SUCCEEDED;
}

static void serialise_task(void *, const Task *task, const char *, GString *request)
{
    g_string_assign(request, task->id);
}

static Status record_reply(void *transcript, const Task *task, TaskStatus status, const GString *reply, Error *)
{
    g_string_append_printf(transcript, "%s%s: %s\n", task->id, status == TASK_SUCCEEDED ? "" : " failed", reply->str);
    return STATUS_OK;
}

static void ignore_timer(void *)
{
}

static Status ignore_idle(void *, bool *made_progress, Error *)
{
    *made_progress = false;
    return STATUS_OK;
}

/* Runs `tasks`, which ends with a nullptr id, and asserts that the replies are `expected_transcript`. */
static Status run_tasks(const Task *tasks, const char *expected_transcript, Error *err)
{
    Scheduler *scheduler;
    TRY(scheduler_init(1, handle_request, nullptr, &scheduler, err));
    for (; tasks->id; tasks++)
        scheduler_add_task(scheduler, *tasks);
    g_autoptr(ArrayMap) shared_data = array_map_new();
    array_map_put_strings(shared_data, "reply", (const char *[]){"shared"}, 1);
    g_autoptr(GString) transcript = g_string_new("");
    SchedulerCallbacks callbacks = {serialise_task, record_reply, ignore_timer, ignore_idle, transcript};
    Status status = scheduler_run_tasks(scheduler, shared_data, &callbacks, err);
    scheduler_shut_down(scheduler, status);
    assert_string_equal(transcript->str, expected_transcript);
    return status;
}

TEST(test_worker_prefers_tasks_with_its_previous_affinity_key)
{
    Error err;
    Task tasks[] = {{.id = "a1", .affinity_key = "a", .cost = 4},
                    {.id = "b1", .affinity_key = "b", .cost = 3},
                    {.id = "no key", .cost = 2},
                    {.id = "a2", .affinity_key = "a", .cost = 1},
                    {}};
    assert_ok(run_tasks(tasks, "a1: shared\na2: shared\nb1: shared\nno key: shared\n", &err));
}

TEST(test_timeout_applies_only_to_its_own_task)
{
    Error err;
    Task tasks[] = {{.id = "hang", .timeout_seconds = 0.01}, {.id = "slow"}, {}};
    assert_ok(run_tasks(tasks, "hang failed: exceeded the time_limit of 0.01 s and was killed\nslow: shared\n", &err));
}

TEST(test_worker_is_replaced_after_it_exits_or_aborts)
{
    Error err;
    Task tasks[] = {{.id = "exit"}, {.id = "abort"}, {.id = "dependent", .dependency_id = "abort"}, {.id = "last"}, {}};
    assert_ok(run_tasks(tasks,
                        "exit failed: the worker process exited with status 3\n"
                        "abort failed: assertion text\n"
                        "dependent failed: dependency failed: assertion text\n"
                        "last: shared\n",
                        &err));
}

TEST(test_fatal_error_ends_the_run)
{
    Error err;
    Task tasks[] = {{.id = "first"}, {.id = "fatal"}, {.id = "not started"}, {}};
    assert_int_equal(run_tasks(tasks, "first: shared\n", &err), STATUS_FAILED);
    assert_string_equal(err.message, "shared");
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_worker_prefers_tasks_with_its_previous_affinity_key),
        cmocka_unit_test(test_timeout_applies_only_to_its_own_task),
        cmocka_unit_test(test_worker_is_replaced_after_it_exits_or_aborts),
        cmocka_unit_test(test_fatal_error_ends_the_run),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
