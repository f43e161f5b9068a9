#include "math/stats/classification_task.h"

#include <glib.h>
#include <string.h>

static const char *find_next_sense(const char *sense)
{
    const char *separator = strchr(sense, ';');
    return separator ? separator + 1 : nullptr;
}

/* Tests only the first sense of the list `sense`. strchr also matches the terminating NUL. */
static bool is_sense_or_subtype(const char *sense, const char *name)
{
    size_t length = strlen(name);
    return g_ascii_strncasecmp(sense, name, length) == 0 && strchr(".;", sense[length]);
}

bool sense_list_contains(const char *senses, const char *name)
{
    for (const char *sense = senses; sense; sense = find_next_sense(sense))
        if (is_sense_or_subtype(sense, name))
            return true;
    return false;
}

Label classification_task_get_label(const ClassificationTask *task, const char *senses)
{
    if (task->is_binary) {
        uint32_t class_index = sense_list_contains(senses, task->class_names[0]);
        return (Label){1u << class_index, class_index};
    }
    Label label = {};
    for (const char *sense = senses; sense; sense = find_next_sense(sense))
        for (uint32_t k = 0; k < task->class_count; k++)
            if (is_sense_or_subtype(sense, task->class_names[k]))
                label = (Label){label.class_mask | UINT64_C(1) << k, label.class_mask ? label.first_class : k};
    return label;
}

void classification_task_exclude_absent_classes(ClassificationTask *task, const Label *labels, size_t example_count)
{
    uint64_t present_mask = 0;
    for (size_t i = 0; i < example_count; i++)
        present_mask |= labels[i].class_mask;
    task->unscored_class_mask = task->is_binary || !present_mask ? 0 : ~present_mask;
}

size_t classification_task_get_output_count(const ClassificationTask *task)
{
    return task->is_binary ? 1 : task->class_count;
}

uint32_t classification_task_predict_class(const ClassificationTask *task, const float *probabilities, double threshold)
{
    if (task->is_binary)
        return probabilities[0] > threshold;
    uint32_t best_class = 0;
    for (uint32_t k = 1; k < task->class_count; k++)
        if (probabilities[k] > probabilities[best_class])
            best_class = k;
    return best_class;
}
