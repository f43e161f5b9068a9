/* Classifies new pairs with the weights in a results file. A predictor must be used by one thread at a time. */
#ifndef DISCOSWEEP_PREDICT_H
#define DISCOSWEEP_PREDICT_H

#include "discosweep/corpus.h"

/* Selects stored jobs. If every member is zero, it selects for each relation the model and configuration with the best
   dev F1, and their best job. Lists are NULL-terminated. */
typedef struct DiscosweepChoice {
    const char *relation;    /* use only this relation */
    const char *model;       /* use only "MODEL" or "MODEL:KEY=VALUE,..." */
    const char *const *jobs; /* use these job ids instead; those of one relation are averaged */
    bool mean;               /* average over all seeds and folds of the selected configuration */
    const char *const *data; /* "KEY=VALUE" overrides of keys under `data:`, such as "vectors=moved.bin" */
} DiscosweepChoice;

typedef struct DiscosweepPredictor DiscosweepPredictor;

/* Loads the jobs that `choice` (may be NULL) selects from the file `results`, and reports each relation's job in a
   notice. The caller frees `*predictor`. */
DiscosweepStatus discosweep_predictor_open(const char *results, const DiscosweepChoice *choice,
                                           DiscosweepPredictor **predictor, DiscosweepError *err);
/* Frees `predictor`, which may be NULL. */
void discosweep_predictor_free(DiscosweepPredictor *predictor);

/* Returns the number of probabilities for each pair: one for each relation, and one for each class of `relation: all`.
 */
size_t discosweep_predictor_width(const DiscosweepPredictor *predictor);
/* Returns the name of the probability at `index` (from 0), which is valid until `predictor` is freed. */
const char *discosweep_predictor_column(const DiscosweepPredictor *predictor, size_t index);
/* Returns the threshold of the probability at `index`, or NaN for a class of `relation: all`. */
double discosweep_predictor_get_threshold(const DiscosweepPredictor *predictor, size_t index);
/* Returns the decision for the probability at `index` of one pair's `probabilities` (predictor width): whether it
   exceeds its threshold or, for `relation: all`, is the maximum. */
bool discosweep_predictor_is_predicted(const DiscosweepPredictor *predictor, const float *probabilities, size_t index);

/* Reads pairs from `path` (a file, a directory or "-") with the corpus options of the training run. Senses and splits
   are optional. The caller frees `*corpus`. */
DiscosweepStatus discosweep_predictor_read(const DiscosweepPredictor *predictor, const char *path,
                                           DiscosweepCorpus **corpus, DiscosweepError *err);
/* The same for `count` pairs in memory, which are copied. Each requires arg1 and arg2; its id and frames are optional.
 */
DiscosweepStatus discosweep_predictor_take(const DiscosweepPredictor *predictor, const DiscosweepPair *pairs,
                                           size_t count, DiscosweepCorpus **corpus, DiscosweepError *err);

/* Tokenises and tags `corpus` in place, as in training, and fills `probabilities`: (pair count, predictor width). */
DiscosweepStatus discosweep_predict(DiscosweepPredictor *predictor, DiscosweepCorpus *corpus, float *probabilities,
                                    DiscosweepError *err);
/* Writes `corpus` to `out` as a pair table with one more column for each of `probabilities`, and then one for each
   relation's decision. The caller checks `out` with ferror. */
void discosweep_predictions_write(const DiscosweepPredictor *predictor, const DiscosweepCorpus *corpus,
                                  const float *probabilities, FILE *out);

#endif
