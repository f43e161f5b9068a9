/* Opens a results file to predict with its stored jobs. */
#pragma once

#include "discosweep/predict.h"
#include "models/training/model_registry.h"
#include "results/store/result_store.h"

/* Owns all its members. */
typedef struct ModelLoader {
    const char *path; /* of the results file; interned */
    ResultStore *store;
    const char *corpus;       /* the training corpus whose jobs are used; "" without `corpora:` */
    GPtrArray *inputs;        /* InputRecord: those of that corpus */
    ModelRegistry *registry;  /* with the declarations of the results file */
    GPtrArray *data_options;  /* DataOption: those of the training run, with the user's overrides */
    InputRecord *pairs_input; /* the stored input "pairs", with the user's overrides of its corpus options */
    /* What is valid for more than one corpus: the frame tagger, and the arrays of /shared. Shared artifacts are not
       cached, because they differ by seed. */
    GData *persistent_cache;
} ModelLoader;

/* Opens the results file at `path`, with the built-in definitions of `builtin_registry`. The members of `choice->data`
   are "KEY=VALUE" strings for keys under `data:`, nullptr-terminated, or nullptr; "corpus=NAME" selects the training
   corpus. If `is_for_new_pairs`, the feature files of the training corpus are ignored, because their rows would be
   joined to the new pairs by index. The caller frees
   `*loader`. */
[[nodiscard]] Status model_loader_open(const char *path, const ModelRegistry *builtin_registry,
                                       const DiscosweepChoice *choice, bool is_for_new_pairs, ModelLoader **loader,
                                       Error *err);
void model_loader_free(ModelLoader *loader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ModelLoader, model_loader_free)

/* Returns the classes of `relation: all` in the training corpus. */
StringList model_loader_get_classes(const ModelLoader *loader);

/* Reads pairs to predict, untokenised, with the corpus options of the training run. Only the path or the input pairs of
   `source` are used. The caller frees `*corpus`. */
[[nodiscard]] Status model_loader_read_pairs(const ModelLoader *loader, CorpusSource source, Corpus **corpus,
                                             Error *err);
/* Tokenises the new pairs of `corpus`, in place, as the training corpus was tokenised. */
[[nodiscard]] Status model_loader_tokenise_pairs(ModelLoader *loader, Corpus *corpus, Error *err);
/* Reads the training corpus again, as the run read it. Rejects it if it has moved or changed. The caller frees
   `*corpus`. */
[[nodiscard]] Status model_loader_read_training_corpus(ModelLoader *loader, Corpus **corpus, Error *err);

/* Returns a context for the `restore` of components. It borrows `loader` and `corpus`, which may be nullptr until
   model_loader_set_corpus is called. The caller frees it. */
InputContext *model_loader_create_context(ModelLoader *loader, Corpus *corpus);
/* Makes `corpus` the pairs to predict in `context`, which borrows it. Call it before any `restore`. */
void model_loader_set_corpus(const ModelLoader *loader, InputContext *context, Corpus *corpus);
/* Links the stored arrays of /shared/ID into context->shared_data. They are read only once for each `loader`. */
[[nodiscard]] Status model_loader_link_shared_arrays(ModelLoader *loader, ContentId id, InputContext *context,
                                                     Error *err);
