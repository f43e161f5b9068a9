#include "engine/scheduler/placement_summary.h"

#include <math.h>

static const char *format_resources(size_t cpu_count, double gpu_count, double memory_bytes)
{
    const char *cpus = string_intern_printf("%zu CPU%s", cpu_count, string_get_plural_suffix(cpu_count));
    const char *gpus = gpu_count > 0 ? string_intern_printf("%g GPU%s", gpu_count, gpu_count > 1 ? "s" : "") : "no GPU";
    if (memory_bytes == 0 || isinf(memory_bytes))
        return string_intern_printf("%s and %s", cpus, gpus);
    g_autofree char *memory = g_format_size_full((guint64)fmin(memory_bytes, 1e19), G_FORMAT_SIZE_IEC_UNITS);
    return string_intern_printf("%s, %s and %s of memory", cpus, gpus, memory);
}

const char *placement_summary_format_request(ResourceRequest request)
{
    return format_resources(resource_request_get_cpu_count(request), request.gpu_count, request.memory_bytes);
}

const char *placement_summary_format_capacity(const Node *node)
{
    return format_resources(node->cpu_count, (double)node->gpu_count, node->memory_bytes);
}

/* Appends the quota of each class on `node` at the start of the run, and its limit once those before it finish. */
static void append_quotas(const Node *node, const GArray *demands, GString *text)
{
    g_autoptr(TaskQueue) queue = task_queue_new();
    for (size_t i = 0; i < demands->len; i++)
        task_queue_get_class(queue, g_array_index(demands, TaskDemand, i).request);
    const GPtrArray *classes = task_queue_list_classes(queue);
    NodeUsage usage = {};
    for (size_t i = 0; i < classes->len; i++) {
        const TaskClass *task_class = classes->pdata[i];
        StringList names = nullptr;
        size_t task_count = 0;
        for (size_t j = 0; j < demands->len; j++) {
            TaskDemand demand = g_array_index(demands, TaskDemand, j);
            if (task_queue_get_class(queue, demand.request) == task_class) {
                names = string_list_append(names, demand.name);
                task_count += demand.task_count;
            }
        }
        size_t initial_count = node_fill_usage(node, &usage, task_class->request, task_count);
        size_t max_count = node_fill_usage(node, &(NodeUsage){}, task_class->request, task_count);
        g_string_append_printf(text, "  %s: %zu job%s at a time", string_list_join(names, ", "), initial_count,
                               string_get_plural_suffix(initial_count));
        if (max_count > initial_count)
            g_string_append_printf(text, ", later up to %zu", max_count);
        g_string_append_printf(text, ", each with %s\n", placement_summary_format_request(task_class->request));
    }
}

static const char *format_node(const Node *node)
{
    return string_intern_printf("%zu worker%s, %s", node->slot_count, string_get_plural_suffix(node->slot_count),
                                placement_summary_format_capacity(node));
}

void placement_summary_append(const GPtrArray *nodes, const GArray *demands, GString *text)
{
    g_autoptr(GHashTable) seen_descriptions = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < nodes->len; i++) {
        const Node *node = nodes->pdata[i];
        const char *description = format_node(node);
        if (!g_hash_table_add(seen_descriptions, (void *)description))
            continue;
        size_t node_count = 0;
        for (size_t j = i; j < nodes->len; j++)
            node_count += g_str_equal(format_node(nodes->pdata[j]), description);
        const char *subject = node_count > 1 ? string_intern_printf("each of %zu nodes", node_count) : node->name;
        g_string_append_printf(text, "Placement on %s, with %s:\n", subject, description);
        append_quotas(node, demands, text);
    }
}
