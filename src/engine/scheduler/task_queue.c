#include "engine/scheduler/task_queue.h"

#include "core/base/string_util.h"

typedef struct QueuedTask {
    Task task;
    size_t insertion_index;
} QueuedTask;

struct TaskQueue {
    GPtrArray *classes;         /* TaskClass */
    GHashTable *dependents;     /* the id of each unfinished task -> a GSList of the QueuedTasks that wait for it */
    GHashTable *error_messages; /* the id of each failed task -> its error message */
    size_t insertion_count;
};

static void free_task_class(void *task_class)
{
    g_hash_table_unref(((TaskClass *)task_class)->ready_tasks);
    g_free(task_class);
}

TaskQueue *task_queue_new()
{
    TaskQueue *queue = g_new(TaskQueue, 1);
    *queue = (TaskQueue){.classes = g_ptr_array_new_with_free_func(free_task_class),
                         .dependents = g_hash_table_new(g_str_hash, g_str_equal),
                         .error_messages = g_hash_table_new_full(g_str_hash, g_str_equal, nullptr, g_free)};
    return queue;
}

static void free_dependents(void *, void *dependents, void *)
{
    g_slist_free_full(dependents, g_free);
}

void task_queue_free(TaskQueue *queue)
{
    if (!queue)
        return;
    g_hash_table_foreach(queue->dependents, free_dependents, nullptr);
    g_ptr_array_unref(queue->classes);
    g_hash_table_unref(queue->dependents);
    g_hash_table_unref(queue->error_messages);
    g_free(queue);
}

static int compare_by_descending_cost(const void *a, const void *b, void *)
{
    const QueuedTask *left = a, *right = b;
    if (left->task.cost != right->task.cost)
        return left->task.cost > right->task.cost ? -1 : 1;
    return left->insertion_index < right->insertion_index ? -1 : 1;
}

static int compare_by_descending_priority(ResourceRequest a, ResourceRequest b)
{
    double differences[] = {b.gpu_count - a.gpu_count,
                            (double)resource_request_get_cpu_count(b) - (double)resource_request_get_cpu_count(a),
                            b.memory_bytes - a.memory_bytes, b.is_declared - a.is_declared};
    for (size_t i = 0; i < G_N_ELEMENTS(differences); i++)
        if (differences[i] != 0)
            return differences[i] < 0 ? -1 : 1;
    return 0;
}

TaskClass *task_queue_get_class(TaskQueue *queue, ResourceRequest request)
{
    size_t index = 0;
    for (; index < queue->classes->len; index++) {
        TaskClass *task_class = queue->classes->pdata[index];
        int order = compare_by_descending_priority(request, task_class->request);
        if (order == 0)
            return task_class;
        if (order < 0)
            break;
    }
    TaskClass *task_class = g_new(TaskClass, 1);
    *task_class =
        (TaskClass){.request = request,
                    .ready_tasks = g_hash_table_new_full(nullptr, nullptr, nullptr, (GDestroyNotify)g_sequence_free)};
    g_ptr_array_insert(queue->classes, (int)index, task_class);
    return task_class;
}

const GPtrArray *task_queue_list_classes(const TaskQueue *queue)
{
    return queue->classes;
}

static void insert_ready_task(TaskQueue *queue, QueuedTask *entry)
{
    TaskClass *task_class = task_queue_get_class(queue, entry->task.resources);
    const char *affinity_key = string_intern(entry->task.affinity_key);
    GSequence *tasks = g_hash_table_lookup(task_class->ready_tasks, affinity_key);
    if (!tasks) {
        tasks = g_sequence_new(g_free);
        g_hash_table_insert(task_class->ready_tasks, (void *)affinity_key, tasks);
    }
    g_sequence_insert_sorted(tasks, entry, compare_by_descending_cost, nullptr);
    task_class->ready_count++;
}

void task_queue_push(TaskQueue *queue, Task task)
{
    QueuedTask *entry = g_memdup2(&(QueuedTask){task, queue->insertion_count++}, sizeof *entry);
    void *dependents;
    if (task.dependency_id && g_hash_table_lookup_extended(queue->dependents, task.dependency_id, nullptr, &dependents))
        g_hash_table_insert(queue->dependents, (void *)task.dependency_id, g_slist_prepend(dependents, entry));
    else
        insert_ready_task(queue, entry);
    g_hash_table_insert(queue->dependents, (void *)task.id, nullptr);
}

bool task_class_has_affinity_key(const TaskClass *task_class, const char *affinity_key)
{
    return g_hash_table_contains(task_class->ready_tasks, string_intern(affinity_key));
}

Task task_class_pop_by_affinity_key(TaskClass *task_class, const char *affinity_key)
{
    affinity_key = string_intern(affinity_key);
    GSequence *tasks = g_hash_table_lookup(task_class->ready_tasks, affinity_key);
    GSequenceIter *first = g_sequence_get_begin_iter(tasks);
    Task task = ((const QueuedTask *)g_sequence_get(first))->task;
    g_sequence_remove(first);
    if (g_sequence_is_empty(tasks))
        g_hash_table_remove(task_class->ready_tasks, affinity_key);
    task_class->ready_count--;
    return task;
}

Task task_class_pop(TaskClass *task_class)
{
    const QueuedTask *best = nullptr;
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, task_class->ready_tasks);
    for (void *tasks; g_hash_table_iter_next(&iterator, nullptr, &tasks);) {
        const QueuedTask *first = g_sequence_get(g_sequence_get_begin_iter(tasks));
        if (!best || compare_by_descending_cost(first, best, nullptr) < 0)
            best = first;
    }
    g_assert(best);
    return task_class_pop_by_affinity_key(task_class, best->task.affinity_key);
}

void task_queue_mark_finished(TaskQueue *queue, const char *task_id, const char *error_message)
{
    if (error_message)
        g_hash_table_insert(queue->error_messages, (void *)task_id, g_strdup(error_message));
    g_autoptr(GSList) dependents = g_hash_table_lookup(queue->dependents, task_id);
    for (const GSList *link = dependents; link; link = link->next)
        insert_ready_task(queue, link->data);
    g_hash_table_remove(queue->dependents, task_id);
}

const char *task_queue_get_dependency_error(const TaskQueue *queue, const Task *task)
{
    return task->dependency_id ? g_hash_table_lookup(queue->error_messages, task->dependency_id) : nullptr;
}
