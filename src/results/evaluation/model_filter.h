/* A model with optional fixed settings, which a user writes as "MODEL" or "MODEL:KEY=VALUE,KEY=VALUE". */
#pragma once

#include "results/evaluation/evaluation_input.h"

/* The name of the random baseline in comparisons and in the stored tables. */
constexpr char CHANCE_NAME[] = "chance";

/* A zero-initialised filter matches every job. */
typedef struct ModelFilter {
    const char *model_name; /* canonical and interned */
    Row *settings;          /* the required value of each named setting; owned, and may be nullptr */
} ModelFilter;

/* Frees the settings of `filter` and resets it to zero. */
void model_filter_clear(ModelFilter *filter);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ModelFilter, model_filter_clear)

/* Parses `text` into the zero-initialised `filter`, which the caller clears even after an error. Components may be in
   any order, and components and keys in any letter case. A key is any setting that the model uses, including `seed`. A
   value may contain commas. Neither the model nor a value has to be in the plan, since an earlier sweep may have run
   it. */
[[nodiscard]] Status model_filter_parse_text(const EvaluationInput *input, const char *text, ModelFilter *filter,
                                             Error *err);

/* The same for one side of a comparison. CHANCE_NAME leaves `filter` zero. Otherwise the plan must contain the model
   and each value, and a key may not be `relation`, `seed` or a fold setting. */
[[nodiscard]] Status model_filter_parse_compared_system(const EvaluationInput *input, const char *text,
                                                        ModelFilter *filter, Error *err);

/* Returns whether `spec` has the model and every setting of `filter`. */
bool model_filter_matches_job(const ModelFilter *filter, const JobSpec *spec);
