/* The corpus as Japanese words or dependency trees, in the shared data under a job's text_id.

   The results file stores what prediction requires: the vocabulary, the number of corpus words and, for trees, the
   parser. */
#pragma once

#include "models/japanese/syntax/packed_trees.h"
#include "models/training/word_table.h"

/* For the `prepare` of the component `component_name`: analyses the corpus unless that is already done, and sets the
   text_id of `spec`. A model with `rae` gets trees and the unlabelled text; any other gets only words. `*corpus` is
   valid as long as `context`. */
[[nodiscard]] Status analysed_corpus_prepare(InputContext *context, const char *component_name, JobSpec *spec,
                                             TokenisedCorpus *corpus, Error *err);
/* For `restore`: analyses the new pairs of `context` as the training corpus of `spec` was analysed. Sets `*vocabulary`,
   which `context` owns, to the stored words followed by the new ones. */
[[nodiscard]] Status analysed_corpus_restore(InputContext *context, const JobSpec *spec, const Vocabulary **vocabulary,
                                             Error *err);

/* Returns the arguments of `job`: spans 2 i and 2 i + 1 are those of pair i. They borrow the job's shared data. */
PackedTrees analysed_corpus_get_arguments(const Job *job);
/* Returns one span for each unlabelled sentence, or none if the sweep has no unlabelled text. Only for training. */
PackedTrees analysed_corpus_get_unlabelled(const Job *job);
/* Returns the number of distinct words in the training corpus. They have the lowest word ids. */
size_t analysed_corpus_get_word_count(const Job *job);
