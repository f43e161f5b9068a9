/* The tasks that have not started, grouped by the resources that they request. A task is ready once its dependency has
   finished. */
#pragma once

#include "engine/process/task.h"

/* The tasks with one resource request. */
typedef struct TaskClass {
    ResourceRequest request;
    size_t ready_count;
    GHashTable *ready_tasks; /* private: the interned affinity key -> a GSequence in descending order of cost */
} TaskClass;

typedef struct TaskQueue TaskQueue;

TaskQueue *task_queue_new();
void task_queue_free(TaskQueue *queue);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TaskQueue, task_queue_free)

/* Adds `task`. Tasks of equal cost keep their insertion order. A dependency that was never added counts as finished. */
void task_queue_push(TaskQueue *queue, Task task);
/* Returns the class of `request`, which is created if it is new, and is valid until the queue is freed. */
TaskClass *task_queue_get_class(TaskQueue *queue, ResourceRequest request);
/* Returns every TaskClass in descending order of priority: by GPUs, then CPUs, then memory. The queue owns the array.
 */
const GPtrArray *task_queue_list_classes(const TaskQueue *queue);

/* Returns whether a ready task of `task_class` has `affinity_key`, which may be nullptr. */
bool task_class_has_affinity_key(const TaskClass *task_class, const char *affinity_key);
/* Removes and returns the ready task of the highest cost. There must be one. */
Task task_class_pop(TaskClass *task_class);
/* The same, among the tasks with `affinity_key`. */
Task task_class_pop_by_affinity_key(TaskClass *task_class, const char *affinity_key);

/* Makes the tasks that depend on `task_id` ready. `error_message` is nullptr if that task succeeded, and is copied. */
void task_queue_mark_finished(TaskQueue *queue, const char *task_id, const char *error_message);
/* Returns the error message of the dependency of `task`, or nullptr if it has not failed. The queue owns the result. */
const char *task_queue_get_dependency_error(const TaskQueue *queue, const Task *task);
