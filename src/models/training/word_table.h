/* The initial embeddings of a vocabulary, from the file and with the dimension that the settings `vectors` and
   `word_dim` specify.

   The results file stores them under the job's words_id: vocabulary, vectors (zero for an unknown word), known, keys,
   spread (the standard deviation), source_hash and, after PCA, pca_mean and pca_axes. */
#pragma once

#include "math/ml/initial_embeddings.h"
#include "models/training/input_context.h"
#include "models/training/job.h"

/* The value of `vectors` that gives every word a random initial vector. */
constexpr char NO_VECTORS_LABEL[] = "none";

/* Borrows its members. */
typedef struct TokenisedCorpus {
    const Vocabulary *vocabulary; /* the words of the corpus come first */
    const uint32_t *tokens;       /* (token_count): the word index of every token in the corpus */
    size_t token_count;
} TokenisedCorpus;

/* For the `prepare` of the component `component_name`: adds the table for `corpus` to the shared data unless it is
   already there, and sets the words_id, the vectors label and the effective word_dim of `spec`. */
[[nodiscard]] Status word_table_prepare(InputContext *context, TokenisedCorpus corpus, const char *component_name,
                                        JobSpec *spec, Error *err);

/* For `restore`: returns whether word_table_restore has already added the table of `spec` to `context`. */
bool word_table_is_restored(const InputContext *context, const JobSpec *spec);
/* For `restore`: sets `*vocabulary` to the stored vocabulary of `spec`. The caller adds the words of the new pairs to
   it, and frees it. */
[[nodiscard]] Status word_table_load_vocabulary(InputContext *context, const JobSpec *spec, Vocabulary **vocabulary,
                                                Error *err);
/* For `restore`: validates the stored table of `spec` and extends it to `vocabulary`, which starts with the stored
   words. The vectors file is read only if there are new words. */
[[nodiscard]] Status word_table_restore(InputContext *context, const Vocabulary *vocabulary, const JobSpec *spec,
                                        Error *err);

/* Returns the table of `job`, which borrows its shared data. */
InitialEmbeddings word_table_get_embeddings(const Job *job);

/* For `prepare`: stores with the vocabulary "shared/ID/vocabulary" how the text was divided into its words. */
void word_table_store_segmentation(InputContext *context, ContentId id, Segmentation segmentation);
/* For `restore`: sets `*segmentation` to the stored one, if there is one. */
[[nodiscard]] Status word_table_load_segmentation(InputContext *context, ContentId id, Segmentation *segmentation,
                                                  Error *err);
