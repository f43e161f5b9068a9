/* The input of model selection and hypothesis testing: a sweep's plan, finished jobs, examples and predictions. */
#pragma once

#include "models/training/model_registry.h"
#include "results/store/result_store.h"

/* A model that the plan contains. All strings are interned, and an empty list may be nullptr. */
typedef struct PlannedModel {
    const char *name;
    StringList setting_names;  /* the members of JobSpec.fields that it uses, in the plan's order */
    StringList baseline_names; /* the models that the default family compares it with */
    bool is_deterministic;     /* it ran once, and its jobs at all seeds are copies of that run */
} PlannedModel;

/* The examples of one dataset in corpus order, as borrowed string vectors of equal length. */
typedef struct ExampleTable {
    ContentId dataset_id;   /* the content hash of the corpus */
    StringList class_names; /* of `relation: all`, in probability order */
    const Array *documents; /* "" where the document is unknown */
    const Array *senses, *splits;
    const Array *ids; /* required only for a target of `test_on` */
} ExampleTable;

/* Adds the predictions of `job` on `split_name` ("test" or "test_TARGET") to `arrays`, with the types and shapes of
 * result_store_read_predictions. */
typedef Status (*PredictionReader)(void *context, const JobResult *job, const char *split_name, ArrayMap *arrays,
                                   Error *err);

typedef struct EvaluationInput {
    const char *path; /* of the results file, for error messages */
    const SweepMetadata *metadata;
    GPtrArray *plan;       /* PlanEntry: the latest sweep in its order, finished or not, then the imported jobs */
    GArray *models;        /* PlannedModel, in order of first occurrence in `plan` */
    const GPtrArray *jobs; /* JobResult: every finished job, planned or not */
    GPtrArray *failures;   /* JobFailure: the jobs that failed and have not finished since */
    ExampleTable examples; /* of a sweep without `corpora:` */
    GHashTable *examples_by_corpus; /* owned ExampleTable, of each named corpus; may be nullptr */
    const SweepRecord *sweep;       /* nullptr if there is no store */
    PredictionReader read_predictions;
    void *reader_context;
    ModelRegistry *registry;     /* the built-in components and the file's declarations; nullptr if there is no store */
    GPtrArray *imported_entries; /* owns the entries of `plan` that the store does not */
} EvaluationInput;

/* Sets `*input` to a view of `store`, which is valid until the store's sweep record changes or it is freed. The order
   of the store's jobs may change meanwhile. The jobs are rescored in memory (rescoring.h). `registry` supplies the
   built-in components and is not modified. Returns STATUS_BAD_INPUT if the stored plan, classes or examples are
   invalid. The caller frees `*input`. */
[[nodiscard]] Status evaluation_input_new(ResultStore *store, const ModelRegistry *registry, EvaluationInput **input,
                                          Error *err);
/* Frees the result of evaluation_input_new. Accepts nullptr. */
void evaluation_input_free(EvaluationInput *input);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(EvaluationInput, evaluation_input_free)

/* Returns the planned model with exactly this `name`, or nullptr. */
const PlannedModel *evaluation_input_find_model(const EvaluationInput *input, const char *name);
/* Returns the examples of `corpus`, which the plan trains or tests on. */
const ExampleTable *evaluation_input_get_examples(const EvaluationInput *input, const char *corpus);
/* Returns the ids of the test pairs of `target` whose text the training corpus `corpus` contains. */
const Array *evaluation_input_get_overlap(const EvaluationInput *input, const char *corpus, const char *target);
