/* The components of the SVM models, and their inputs. Only `rae` requires Japanese. feature_extractor.c computes their
 * features. */
#include "models/japanese/model/analysed_corpus.h"
#include "models/japanese/model/autoencoder_artifact.h"
#include "models/japanese/model/svm_learner.h"

static Status prepare_words(const ModelComponent *component, InputContext *context, JobSpec *spec, Error *err)
{
    TokenisedCorpus corpus;
    return analysed_corpus_prepare(context, component->name, spec, &corpus, err);
}

static Status restore_words(const ModelComponent *, InputContext *context, const JobSpec *spec, Error *err)
{
    const Vocabulary *vocabulary;
    return analysed_corpus_restore(context, spec, &vocabulary, err);
}

static Status prepare_embeddings(const ModelComponent *component, InputContext *context, JobSpec *spec, Error *err)
{
    TokenisedCorpus corpus;
    TRY(analysed_corpus_prepare(context, component->name, spec, &corpus, err));
    return word_table_prepare(context, corpus, component->name, spec, err);
}

static Status restore_embeddings(const ModelComponent *, InputContext *context, const JobSpec *spec, Error *err)
{
    const Vocabulary *vocabulary;
    TRY(analysed_corpus_restore(context, spec, &vocabulary, err));
    return word_table_is_restored(context, spec) ? STATUS_OK : word_table_restore(context, vocabulary, spec, err);
}

static ResourceEstimate estimate_rae_resources(const ModelComponent *, const Job *job)
{
    Matrix embeddings = word_table_get_embeddings(job).vectors;
    double parameter_count = 4 * (double)(embeddings.column_count * embeddings.column_count);
    return (ResourceEstimate){.seconds = 2e-9 * parameter_count * (double)job->pair_count,
                              .memory_bytes = (double)(embeddings.row_count * embeddings.stride * sizeof(float)),
                              .artifact_bytes = parameter_count * sizeof(float)};
}

/* The bag of words of each argument. */
const ModelComponent bow_component = {
    .name = "bow",
    .revision = 1,
    .learner = &SVM_LEARNER,
    .prepare = prepare_words,
    .restore = restore_words,
};

/* The words next to the boundary between the arguments. */
const ModelComponent cut_component = {
    .name = "cut",
    .revision = 1,
    .learner = &SVM_LEARNER,
    .prepare = prepare_words,
    .restore = restore_words,
};

/* The mean word embedding of each argument. */
const ModelComponent centroid_component = {
    .name = "centroid",
    .revision = 1,
    .learner = &SVM_LEARNER,
    .prepare = prepare_embeddings,
    .restore = restore_embeddings,
};

/* The autoencoder's vector of each argument. */
const ModelComponent rae_component = {
    .name = "rae",
    .revision = 1,
    .learner = &SVM_LEARNER,
    .artifact = &AUTOENCODER_ARTIFACT,
    .prepare = prepare_embeddings,
    .restore = restore_embeddings,
    .estimate_resources = estimate_rae_resources,
};

/* The dynamically pooled cosines between the node vectors of the two arguments. */
const ModelComponent pool_component = {
    .name = "pool",
    .revision = 1,
    .learner = &SVM_LEARNER,
    .required_component = "rae",
};

/* The mean difference between the node vectors of the two arguments. */
const ModelComponent diff_component = {
    .name = "diff",
    .revision = 1,
    .learner = &SVM_LEARNER,
    .required_component = "rae",
};
