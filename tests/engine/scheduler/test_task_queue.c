#include "engine/scheduler/task_queue.h"
#include "support/assertions.h"

static void push_task(TaskQueue *queue, const char *id, const char *dependency_id, double cost)
{
    task_queue_push(queue, (Task){.id = id, .dependency_id = dependency_id, .cost = cost});
}

/* Pops every ready task. `expected` lists each as "ID ", or as "ID:ERROR " if its dependency failed. */
static void assert_ready_tasks(TaskQueue *queue, const char *expected)
{
    g_autoptr(GString) actual = g_string_new("");
    for (TaskClass *task_class = task_queue_get_class(queue, (ResourceRequest){}); task_class->ready_count;) {
        Task task = task_class_pop(task_class);
        const char *error = task_queue_get_dependency_error(queue, &task);
        g_string_append_printf(actual, "%s%s%s ", task.id, error ? ":" : "", error ? error : "");
    }
    assert_string_equal(actual->str, expected);
}

TEST(test_queue_orders_by_descending_cost_then_by_insertion)
{
    g_autoptr(TaskQueue) queue = task_queue_new();
    push_task(queue, "b", nullptr, 1);
    push_task(queue, "a", nullptr, 1);
    push_task(queue, "long", nullptr, 9);
    push_task(queue, "c", nullptr, 1);
    assert_ready_tasks(queue, "long b a c ");
}

TEST(test_task_is_ready_only_after_its_dependency_finishes)
{
    g_autoptr(TaskQueue) queue = task_queue_new();
    push_task(queue, "artifact", nullptr, 1);
    push_task(queue, "short", "artifact", 2);
    push_task(queue, "long", "artifact", 3);
    push_task(queue, "resumed", "artifact of an earlier run", 0);
    assert_ready_tasks(queue, "artifact resumed ");
    g_autofree char *id_at_other_address = g_strdup("artifact");
    task_queue_mark_finished(queue, id_at_other_address, nullptr);
    push_task(queue, "late", "artifact", 0);
    assert_ready_tasks(queue, "long short late ");
}

TEST(test_dependency_error_reaches_earlier_and_later_tasks)
{
    g_autoptr(TaskQueue) queue = task_queue_new();
    push_task(queue, "failing", nullptr, 2);
    push_task(queue, "pending", nullptr, 1);
    push_task(queue, "job", "failing", 1);
    push_task(queue, "blocked", "pending", 1);
    assert_ready_tasks(queue, "failing pending ");
    task_queue_mark_finished(queue, "failing", "crashed");
    push_task(queue, "late", "failing", 1);
    assert_ready_tasks(queue, "job:crashed late:crashed ");
}

TEST(test_pop_by_affinity_key_removes_only_the_first_ready_match)
{
    g_autoptr(TaskQueue) queue = task_queue_new();
    push_task(queue, "other", nullptr, 9);
    task_queue_push(queue, (Task){.id = "blocked", .dependency_id = "other", .affinity_key = "key", .cost = 8});
    task_queue_push(queue, (Task){.id = "short", .affinity_key = "key", .cost = 1});
    task_queue_push(queue, (Task){.id = "long", .affinity_key = "key", .cost = 2});
    TaskClass *task_class = task_queue_get_class(queue, (ResourceRequest){});
    assert_string_equal(task_class_pop_by_affinity_key(task_class, "key").id, "long");
    assert_false(task_class_has_affinity_key(task_class, "absent"));
    assert_ready_tasks(queue, "other short ");
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_queue_orders_by_descending_cost_then_by_insertion),
        cmocka_unit_test(test_task_is_ready_only_after_its_dependency_finishes),
        cmocka_unit_test(test_dependency_error_reaches_earlier_and_later_tasks),
        cmocka_unit_test(test_pop_by_affinity_key_removes_only_the_first_ready_match),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
