/* The interface that every model implements. A model is one or more components joined by "+", such as word+frame, and
   the learner that they share.

   To add a component: define `const ModelComponent NAME_component`, list it in api/builtin_models.def, and add its name
   there to the settings that it uses. */
#pragma once

#include "core/schema/model_declaration.h"
#include "math/ml/encoder.h"
#include "models/training/input_context.h"
#include "models/training/job.h"
#include "models/training/setting_definition.h"

/* The approximate cost of a job. The estimates of a model's components and learner are summed. */
typedef struct ResourceEstimate {
    double seconds;        /* orders the jobs, and gives the remaining time */
    double weight_bytes;   /* upper bound on the stored weights */
    double memory_bytes;   /* of the worker process */
    double artifact_bytes; /* of the stored shared artifact; the maximum is used, not the sum */
} ResourceEstimate;

/* The output of a learner. The buffers belong to the caller, and the learner fills them. */
typedef struct TrainingOutput {
    float *dev_probabilities, *test_probabilities; /* (pair count of the subset, output count of the task) */
    ArrayMap *arrays;                              /* "weights/NAME" and "history/NAME" */
    size_t epoch_count, best_epoch, example_count; /* as in JobResult; initially 0 */
    Row *metrics;                                  /* model-specific columns for /jobs, such as best_cost */
} TrainingOutput;

typedef struct Learner {
    const char *name;
    int revision;         /* incremented whenever its numerical results change */
    bool tunes_threshold; /* a binary job uses the threshold with the best dev F1, instead of 0.5 */
    bool writes_log;      /* to Job.log_path, which the failure message of a job then specifies */
    Status (*train)(const Job *job, TrainingOutput *output, Error *err);
    /* Fills `probabilities` for job->test from the stored "weights/NAME" arrays in `weights`, which it must validate;
       an error message starts with the array's name. nullptr if the learner stores no weights. */
    Status (*predict)(const Job *job, ArrayMap *weights, float *probabilities, Error *err);
    /* May be nullptr, which gives 1 second. */
    ResourceEstimate (*estimate_resources)(const Job *job);
    /* Returns whether `model` is compared with `other` by default. nullptr means model_has_one_more_component. */
    bool (*is_compared_with)(const Model *model, const Model *other);
} Learner;

/* A trained result that many jobs share, such as the TransE table. It is trained as a separate task, and a job reads it
   with job_get_shared_array(job, name, ...). */
typedef struct SharedArtifact {
    const char *name;
    int revision; /* incremented whenever its numerical results change */
    /* The stored names of the job fields that it depends on: settings, and the KIND_id of inputs. To depend on the
       split, list "pairs_id", "folds", "fold" and "fold_seed". */
    StringList key_fields;
    bool depends_on_all_but_seed; /* replaces key_fields; with train_fraction, it also depends on the seed */
    /* Adds the artifact's arrays to `arrays`. job->spec has only the key fields. */
    Status (*train)(const Job *job, ArrayMap *arrays, Error *err);
    /* Validates the artifact's `arrays`, which may come from a results file, with array_map_require_array before `job`
       trains or predicts with them. The caller prefixes the file and group to the message. May be nullptr. */
    Status (*validate)(const Job *job, ArrayMap *arrays, Error *err);
} SharedArtifact;

typedef struct ModelComponent ModelComponent;
struct ModelComponent {
    const char *name;
    int revision; /* incremented whenever its numerical results change */
    const Learner *learner;
    const char *required_component;      /* the name of a component that the model must also have, or nullptr */
    bool is_exclusive;                   /* it cannot be combined with another component */
    bool reads_pair_texts;               /* it requires dataset_store_pair_texts before any `prepare` */
    const SharedArtifact *artifact;      /* or nullptr; a model has at most one */
    const ModelDeclaration *declaration; /* set by model_registry_add_component; nullptr for a built-in component */
    /* For the template of a program whose code is embedded: its settings, which end with a zeroed one. */
    const SettingDefinition *embedded_program_settings;
    /* In a model that starts with this component, it replaces the component of the same name. It has the learner and
       revision of this one, and no settings. May be nullptr. */
    const ModelComponent *companion;

    /* Each function may be nullptr, except create_encoder for the network learner. */

    /* Called on the coordinator once for each configuration, while the seed and fold index of `spec` are 0. Reads the
       component's inputs into context->shared_data unless they are already there, and identifies them in `spec` with
       job_spec_set_input_id. It may replace a setting's default value by the effective one. */
    Status (*prepare)(const ModelComponent *component, InputContext *context, JobSpec *spec, Error *err);
    /* The equivalent for new pairs and the finished job `spec`. The job's stored "shared/ID/" arrays, except those of
       its artifact, are already in context->shared_data; it must validate them. */
    Status (*restore)(const ModelComponent *component, InputContext *context, const JobSpec *spec, Error *err);
    ResourceEstimate (*estimate_resources)(const ModelComponent *component, const Job *job);
    /* Returns the component's branch of the network, which the caller owns. */
    Encoder *(*create_encoder)(const ModelComponent *component, const Job *job);
    /* Appends to `text` the frames that a program's tables have for one argument (0 or 1), instead of the corpus's. */
    void (*append_frame_names)(const Job *job, size_t pair_index, size_t argument_index, GString *text);
};

constexpr size_t MAX_COMPONENT_COUNT = 8;

struct Model {
    const char *name; /* the component names in registry order, joined by "+"; interned */
    const Learner *learner;
    const SharedArtifact *artifact; /* or nullptr */
    const ModelComponent *components[MAX_COMPONENT_COUNT];
    size_t component_count;
};

/* Returns whether `model` has the component `component_name`. */
bool model_has_component(const Model *model, const char *component_name);
/* Returns whether `model` has exactly the components of `other` and one more. */
bool model_has_one_more_component(const Model *model, const Model *other);
/* Returns whether the default family of comparisons tests `model` against `other`. */
bool model_is_compared_with(const Model *model, const Model *other);
/* Returns the combined estimate of the learner and components of job->model. */
ResourceEstimate model_estimate_resources(const Job *job);

/* The revision of a learner, artifact or component. `name` is that of its INPUT_REVISION record. */
typedef struct ModelRevision {
    const char *name; /* interned */
    int number;
} ModelRevision;

constexpr size_t MAX_REVISION_COUNT = MAX_COMPONENT_COUNT + 2;

/* Fills `revisions` with those of the learner, the artifact if `includes_artifact`, and the components of `model`.
   Returns their number. */
size_t model_list_revisions(const Model *model, bool includes_artifact, ModelRevision revisions[MAX_REVISION_COUNT]);

/* Returns the fields of `spec` that the artifact of `model` depends on, under their stored names, without the ablations
 * that have no effect. The caller frees the row. */
Row *shared_artifact_get_key_fields(const Model *model, const JobSpec *spec);
/* Returns a copy of `spec` that has only those fields; its other members are 0 or "". The caller frees it. */
JobSpec *shared_artifact_create_spec(const Model *model, const JobSpec *spec);
