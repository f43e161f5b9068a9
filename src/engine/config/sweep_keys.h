/* The keys of a sweep file: their help text, and parsers for those that commands also accept as options. */
#pragma once

#include "core/schema/keep_weights.h"
#include "models/training/model_registry.h"

/* Each parser's error message starts with the name of its key. */

/* Parses `text` as the significance level `*alpha`. */
[[nodiscard]] Status sweep_keys_parse_alpha(const char *text, double *alpha, Error *err);
/* Parses `text` as the equivalence margin `*margin`, a fraction of F1: "2%", "2" and "0.02" all give 0.02. */
[[nodiscard]] Status sweep_keys_parse_margin(const char *text, double *margin, Error *err);
/* Parses `text`, in any letter case, as the weight retention `*policy`. */
[[nodiscard]] Status sweep_keys_parse_keep_weights(const char *text, KeepWeights *policy, Error *err);

/* Appends every key of a sweep file to `text`, with its description and default, as `run --help` lists them. The
   settings, data keys and built-in components are those of `registry`. */
void sweep_keys_append_help(const ModelRegistry *registry, GString *text);
