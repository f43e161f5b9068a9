#include "models/training/network_learner.h"

#include "math/ml/training_loop.h"

static Classifier *create_classifier(const Job *job)
{
    const Model *model = job->model;
    Encoder *encoders[MAX_COMPONENT_COUNT];
    for (size_t i = 0; i < model->component_count; i++)
        encoders[i] = model->components[i]->create_encoder(model->components[i], job);
    /* An epoch has at most train.pair_count examples of each class. */
    size_t max_epoch_size = job->train.pair_count * job->task.class_count;
    ClassifierOptions options = {.hidden_dim = job_get_size_setting(job, "hidden"),
                                 .class_count = job->task.class_count,
                                 .max_batch_size = MIN(job_get_size_setting(job, "batch"), max_epoch_size),
                                 .dropout_rate = job_get_double_setting(job, "dropout")};
    return classifier_new(encoders, model->component_count, options, (uint64_t)job->spec->seed);
}

static void predict_test_pairs(const Job *job, Classifier *classifier, float *probabilities)
{
    classifier_predict_probabilities(classifier, job->test.pair_indices, job->test.pair_count, probabilities,
                                     classification_task_get_output_count(&job->task));
}

static Status train_network(const Job *job, TrainingOutput *output, Error *err)
{
    g_autoptr(Classifier) classifier = create_classifier(job);
    TrainingLoopOptions options = {.batch_size = job_get_size_setting(job, "batch"),
                                   .max_epochs = job_get_size_setting(job, "max_epochs"),
                                   .patience = job_get_size_setting(job, "patience"),
                                   .learning_rate = job_get_double_setting(job, "rate"),
                                   .weight_decay = job_get_double_setting(job, "weight_decay"),
                                   .seed = (uint64_t)job->spec->seed,
                                   .is_balanced = job_get_bool_setting(job, "balance")};
    TrainingLoopSummary summary;
    TRY(training_loop_run(classifier, &job->task, job->train, job->dev, options, output->arrays,
                          output->dev_probabilities, &summary, err));
    predict_test_pairs(job, classifier, output->test_probabilities);
    output->epoch_count = summary.epoch_count;
    output->best_epoch = summary.best_epoch;
    output->example_count = summary.example_count;
    return STATUS_OK;
}

static Status predict_from_weights(const Job *job, ArrayMap *weights, float *probabilities, Error *err)
{
    g_autoptr(Classifier) classifier = create_classifier(job);
    TRY(classifier_load_weights(classifier, weights, err));
    predict_test_pairs(job, classifier, probabilities);
    return STATUS_OK;
}

double network_learner_estimate_example_count(const Job *job)
{
    size_t epoch_size = job_get_bool_setting(job, "balance")
                            ? training_loop_get_examples_per_class(&job->task, job->train) * job->task.class_count
                            : job->train.pair_count;
    size_t epoch_count = MIN(job_get_size_setting(job, "max_epochs"), 2 * job_get_size_setting(job, "patience"));
    /* A dev example needs only the forward pass, about a third of the work of a training example. */
    return (double)epoch_count * ((double)epoch_size + (double)job->dev.pair_count / 3);
}

ResourceEstimate network_learner_estimate_branch(const Job *job, size_t output_dim, bool is_trainable)
{
    constexpr double FLOPS = 8e10;
    size_t batch_size = MIN(job_get_size_setting(job, "batch"), job->train.pair_count);
    double weight_count = (double)output_dim * (double)job_get_size_setting(job, "hidden");
    double activation_count = 2.0 * (double)output_dim * (double)batch_size;
    double operations_per_weight = is_trainable ? 6 : 4;
    return (ResourceEstimate){.seconds = network_learner_estimate_example_count(job) * weight_count *
                                         operations_per_weight / FLOPS,
                              .weight_bytes = weight_count * sizeof(float),
                              /* Each weight has its value, two Adam moments and a saved copy. */
                              .memory_bytes = (4 * weight_count + activation_count) * sizeof(float)};
}

/* The output layer and the hidden bias have as many weights as a branch with class_count + 1 outputs. */
static ResourceEstimate estimate_resources(const Job *job)
{
    return network_learner_estimate_branch(job, job->task.class_count + 1, true);
}

const Learner network_learner = {.name = "network",
                                 .revision = 1,
                                 .train = train_network,
                                 .predict = predict_from_weights,
                                 .estimate_resources = estimate_resources};
