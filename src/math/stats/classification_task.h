/* The classes that a model predicts, and the gold classes of an example. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Label.class_mask has one bit per class. */
constexpr size_t MAX_CLASSES = 64;

/* A binary task has two classes, of which class 1 is positive and the only one scored. */
typedef struct ClassificationTask {
    const char *const *class_names; /* borrowed; class_count senses, or only the positive sense if is_binary */
    size_t class_count;             /* 2 if is_binary */
    bool is_binary;
    uint64_t unscored_class_mask; /* bit k is set if macro averages exclude class k; 0 if is_binary */
} ClassificationTask;

/* The gold classes of one example. */
typedef struct Label {
    uint64_t class_mask;  /* bit k is set if class k is correct; 0 if the example has none of the task's classes */
    uint32_t first_class; /* the class of the first sense that has one */
} Label;

/* Returns whether one of `senses` (a corpus's sense field: names joined by ";") equals `name` or is a subtype of it,
   ignoring letter case. */
bool sense_list_contains(const char *senses, const char *name);

/* Returns the label of an example whose sense field is `senses`. */
Label classification_task_get_label(const ClassificationTask *task, const char *senses);

/* Excludes from the macro averages of `task` each class that is a gold class of none of `labels` (example_count). */
void classification_task_exclude_absent_classes(ClassificationTask *task, const Label *labels, size_t example_count);

/* Returns whether the score of `task` includes that of `class_index`. */
static inline bool classification_task_is_class_scored(const ClassificationTask *task, size_t class_index)
{
    return task->is_binary ? class_index == 1 : !(task->unscored_class_mask >> class_index & 1);
}

/* Returns the number of probabilities per example: 1 (the positive class) for a binary task, else class_count. */
size_t classification_task_get_output_count(const ClassificationTask *task);

/* Returns the predicted class for one example's `probabilities` (output count). A binary task predicts class 1 if the
   probability exceeds `threshold`; any other predicts the first class with the maximum probability. */
uint32_t classification_task_predict_class(const ClassificationTask *task, const float *probabilities,
                                           double threshold);

/* Returns whether `class_index` is one of the gold classes of `label`. */
static inline bool label_has_class(Label label, size_t class_index)
{
    return label.class_mask >> class_index & 1;
}

/* Returns the class that `predicted_class` is scored against: itself if it is any of the gold classes of `label`, else
   the first gold class. */
static inline uint32_t label_get_gold_class(Label label, uint32_t predicted_class)
{
    return label_has_class(label, predicted_class) ? predicted_class : label.first_class;
}
