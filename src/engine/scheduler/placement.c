#include "engine/scheduler/placement.h"

static size_t count_running_tasks(const Node *node, const TaskClass *task_class)
{
    size_t count = 0;
    for (const WorkerSlot *slot = node->slots; slot != node->slots + node->slot_count; slot++)
        count += slot->state == SLOT_BUSY && slot->task_class == task_class;
    return count;
}

static WorkerSlot *start_task(WorkerSlot *slot, Task task)
{
    slot->state = SLOT_BUSY;
    slot->task = task;
    slot->node->busy_slot_count++;
    return slot;
}

void placement_mark_task_finished(WorkerSlot *slot)
{
    slot->state = SLOT_IDLE;
    slot->node->busy_slot_count--;
}

static WorkerSlot *reuse_idle_worker(Node *node, TaskClass *task_class)
{
    for (WorkerSlot *slot = node->slots; slot != node->slots + node->slot_count; slot++)
        if (slot->state == SLOT_IDLE && slot->task_class == task_class &&
            task_class_has_affinity_key(task_class, slot->task.affinity_key))
            return start_task(slot, task_class_pop_by_affinity_key(task_class, slot->task.affinity_key));
    return nullptr;
}

static WorkerSlot *start_new_worker(Node *node, TaskClass *task_class, bool packs_gpus)
{
    for (WorkerSlot *slot = node->slots; slot != node->slots + node->slot_count; slot++)
        if (slot->state == SLOT_EMPTY && worker_slot_allocate(slot, task_class, packs_gpus))
            return start_task(slot, task_class_pop(task_class));
    return nullptr;
}

/* Returns whether `request` would fit after the release of the idle slot `only_slot`, or of every idle slot if that is
   nullptr. */
static bool fits_after_release(const Node *node, ResourceRequest request, const WorkerSlot *only_slot)
{
    NodeUsage usage = node->usage;
    const WorkerSlot *end = node->slots + node->slot_count;
    for (const WorkerSlot *slot = node->slots; slot != end; slot++)
        if (only_slot ? slot == only_slot : slot->state == SLOT_IDLE)
            node_remove_from_usage(&usage, slot);
    uint64_t gpu_mask;
    for (const WorkerSlot *slot = node->slots; slot != end; slot++)
        if ((slot->state == SLOT_EMPTY || (only_slot ? slot == only_slot : slot->state == SLOT_IDLE)) &&
            node_add_to_usage(node, &usage, request, slot->rank->gpu_mask, false, &gpu_mask))
            return true;
    return false;
}

/* Selects an idle worker to terminate, if that leads to enough free resources for `request`. Only one is stopping at
   a time, because its resources may suffice. */
static WorkerSlot *evict_idle_worker(Node *node, ResourceRequest request)
{
    const WorkerSlot *end = node->slots + node->slot_count;
    for (const WorkerSlot *slot = node->slots; slot != end; slot++)
        if (slot->state == SLOT_STOPPING)
            return nullptr;
    if (!fits_after_release(node, request, nullptr))
        return nullptr;
    WorkerSlot *evicted_slot = nullptr;
    for (WorkerSlot *slot = node->slots; slot != end; slot++) {
        if (slot->state != SLOT_IDLE)
            continue;
        bool is_sufficient = fits_after_release(node, request, slot);
        if (is_sufficient || !evicted_slot || !slot->task.affinity_key) /* a worker without a key is cheap to restart */
            evicted_slot = slot;
        if (is_sufficient)
            break;
    }
    if (evicted_slot)
        evicted_slot->state = SLOT_STOPPING;
    return evicted_slot;
}

static WorkerSlot *select_slot_for_class(Node *node, TaskClass *task_class, bool packs_gpus)
{
    /* A reused worker keeps its device, which could keep every device partly occupied forever. */
    WorkerSlot *slot = packs_gpus ? nullptr : reuse_idle_worker(node, task_class);
    if (!slot)
        slot = start_new_worker(node, task_class, packs_gpus);
    return slot ? slot : evict_idle_worker(node, task_class->request);
}

WorkerSlot *placement_select_slot(Node *node, TaskQueue *queue)
{
    const GPtrArray *classes = task_queue_list_classes(queue);
    if (node->busy_slot_count == node->slot_count)
        return nullptr;
    NodeUsage reserved = {};
    bool is_gpu_task_blocked = false;
    for (size_t i = 0; i < classes->len; i++) {
        TaskClass *task_class = classes->pdata[i];
        bool is_below_quota = task_class->ready_count > 0;
        if (classes->len > 1) {
            size_t running_count = count_running_tasks(node, task_class);
            is_below_quota = node_fill_usage(node, &reserved, task_class->request,
                                             running_count + task_class->ready_count) > running_count;
        }
        if (!is_below_quota)
            continue;
        bool uses_gpus = task_class->request.gpu_count > 0;
        WorkerSlot *slot = select_slot_for_class(node, task_class, uses_gpus && is_gpu_task_blocked);
        if (slot)
            return slot;
        is_gpu_task_blocked |= uses_gpus;
    }
    return nullptr;
}
