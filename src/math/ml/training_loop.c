#include "math/ml/training_loop.h"

#include <string.h>

#include "core/base/random.h"

/* In nats per example. A random classifier's loss is about 1. */
constexpr double DIVERGED_LOSS = 1e6;

/* Draws the examples of each epoch, in random order. */
typedef struct EpochSampler {
    Random random;
    size_t class_count;        /* of the classes that have members */
    size_t examples_per_class; /* 0 if an epoch has every member once */
    size_t epoch_size;
    uint32_t *members;        /* the pair indices of each class in turn; a pair with two gold classes is in both */
    uint32_t *member_classes; /* the class of each member */
    size_t class_starts[MAX_CLASSES + 1];  /* offsets into `members` */
    uint32_t *permutation;                 /* (epoch_size) */
    uint32_t *pair_indices, *gold_classes; /* (epoch_size): the current epoch */
} EpochSampler;

size_t training_loop_get_examples_per_class(const ClassificationTask *task, Subset train)
{
    constexpr size_t MAX_UNDERSAMPLING_RATIO = 20;
    size_t min_class_size = train.pair_count, max_class_size = 0;
    for (size_t k = 0; k < task->class_count; k++) {
        size_t class_size = subset_count_class_members(train, k);
        if (class_size)
            min_class_size = MIN(min_class_size, class_size);
        max_class_size = MAX(max_class_size, class_size);
    }
    return task->is_binary ? min_class_size : MAX(min_class_size, max_class_size / MAX_UNDERSAMPLING_RATIO);
}

static EpochSampler create_sampler(const ClassificationTask *task, Subset train, TrainingLoopOptions options)
{
    EpochSampler sampler = {.random = random_create_stream(options.seed, "sampling")};
    GArray *members = g_array_new(false, false, sizeof(uint32_t)),
           *classes = g_array_new(false, false, sizeof(uint32_t));
    for (uint32_t k = 0; k < task->class_count; k++) {
        for (size_t i = 0; i < train.pair_count; i++) {
            if (label_has_class(train.labels[i], k)) {
                g_array_append_val(members, train.pair_indices[i]);
                g_array_append_val(classes, k);
            }
        }
        if (members->len > sampler.class_starts[sampler.class_count])
            sampler.class_starts[++sampler.class_count] = members->len;
    }
    sampler.examples_per_class = options.is_balanced ? training_loop_get_examples_per_class(task, train) : 0;
    sampler.epoch_size = options.is_balanced ? sampler.class_count * sampler.examples_per_class : members->len;
    sampler.members = (uint32_t *)g_array_free(members, false);
    sampler.member_classes = (uint32_t *)g_array_free(classes, false);
    sampler.permutation = g_new(uint32_t, sampler.epoch_size);
    sampler.pair_indices = g_new(uint32_t, sampler.epoch_size);
    sampler.gold_classes = g_new(uint32_t, sampler.epoch_size);
    return sampler;
}

static void clear_sampler(EpochSampler *sampler)
{
    g_free(sampler->members);
    g_free(sampler->member_classes);
    g_free(sampler->permutation);
    g_free(sampler->pair_indices);
    g_free(sampler->gold_classes);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(EpochSampler, clear_sampler)

static void draw_epoch(EpochSampler *sampler)
{
    size_t class_sizes[MAX_CLASSES];
    for (size_t k = 0; k < sampler->class_count; k++) {
        class_sizes[k] = sampler->class_starts[k + 1] - sampler->class_starts[k];
        random_sample_items(&sampler->random, sampler->members + sampler->class_starts[k], class_sizes[k],
                            MIN(sampler->examples_per_class, class_sizes[k]));
    }
    for (uint32_t i = 0; i < sampler->epoch_size; i++)
        sampler->permutation[i] = i;
    random_sample_items(&sampler->random, sampler->permutation, sampler->epoch_size, sampler->epoch_size);
    for (size_t i = 0; i < sampler->epoch_size; i++) {
        size_t member_index = sampler->permutation[i];
        if (sampler->examples_per_class) {
            size_t k = member_index / sampler->examples_per_class;
            member_index = sampler->class_starts[k] + member_index % sampler->examples_per_class % class_sizes[k];
        }
        sampler->gold_classes[i] = sampler->member_classes[member_index];
        sampler->pair_indices[i] = sampler->members[member_index];
    }
}

/* Returns the mean loss per example. `step_count` is the number of Adam steps so far, and is updated. */
static double train_epoch(Classifier *classifier, EpochSampler *sampler, TrainingLoopOptions options,
                          size_t *step_count)
{
    draw_epoch(sampler);
    double loss = 0;
    for (size_t start = 0; start < sampler->epoch_size; start += options.batch_size) {
        AdamStep step = adam_compute_step(options.learning_rate, options.weight_decay, ++*step_count);
        loss += classifier_train_batch(classifier, sampler->pair_indices + start, sampler->gold_classes + start,
                                       MIN(options.batch_size, sampler->epoch_size - start), step);
    }
    return loss / (double)sampler->epoch_size;
}

Status training_loop_run(Classifier *classifier, const ClassificationTask *task, Subset train, Subset dev,
                         TrainingLoopOptions options, ArrayMap *arrays, float *dev_probabilities,
                         TrainingLoopSummary *summary, Error *err)
{
    g_auto(EpochSampler) sampler = create_sampler(task, train, options);
    size_t output_count = classification_task_get_output_count(task);
    size_t probability_count = dev.pair_count * output_count, step_count = 0;
    g_autofree float *probabilities = g_new(float, probability_count);
    g_autofree double *losses = g_new(double, options.max_epochs), *dev_scores = g_new(double, options.max_epochs);
    *summary = (TrainingLoopSummary){};
    do {
        size_t epoch_index = summary->epoch_count++;
        losses[epoch_index] = train_epoch(classifier, &sampler, options, &step_count);
        if (!(losses[epoch_index] < DIVERGED_LOSS)) /* includes NaN */
            return RUNTIME_ERROR(err, "training diverged in epoch %zu (loss %.3g at rate=%g); decrease `rate`",
                                 summary->epoch_count, losses[epoch_index], options.learning_rate);
        summary->example_count += sampler.epoch_size;

        classifier_predict_probabilities(classifier, dev.pair_indices, dev.pair_count, probabilities, output_count);
        /* Without balancing, the probability of a rare class can stay below 0.5 for many epochs. */
        double threshold = task->is_binary && !options.is_balanced
                               ? metrics_find_best_threshold(dev.labels, probabilities, dev.pair_count)
                               : 0.5;
        dev_scores[epoch_index] =
            metrics_compute_from_probabilities(task, dev.labels, probabilities, dev.pair_count, threshold).f1;
        if (epoch_index == 0 || dev_scores[epoch_index] > dev_scores[summary->best_epoch - 1]) {
            summary->best_epoch = summary->epoch_count;
            classifier_save_weights(classifier, arrays);
            memcpy(dev_probabilities, probabilities, probability_count * sizeof(float));
        }
    } while (summary->epoch_count < options.max_epochs &&
             summary->epoch_count - summary->best_epoch < options.patience);
    array_map_put_array(arrays, "history/loss", ARRAY_F64, summary->epoch_count, 0, losses);
    array_map_put_array(arrays, "history/dev_f1", ARRAY_F64, summary->epoch_count, 0, dev_scores);
    return classifier_load_weights(classifier, arrays, err);
}
