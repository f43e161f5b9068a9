/* Compares and formats the values of settings. */
#pragma once

#include "core/schema/job_spec.h"

/* Returns whether `a` and `b` are the same value of a setting. 0 and "" are equal, since both mean "unused". */
bool setting_values_are_equal(Value a, Value b);
/* Returns whether `spec` has every value of `settings`, which may be nullptr. */
bool setting_values_match_job(const Row *settings, const JobSpec *spec);
/* Returns `settings` as in "frame_dim=50,rate=0.01". Interned. */
const char *setting_values_format_text(const Row *settings);
/* Returns `name` qualified by `settings`, as in "word" or "word:word_dim=50", which ModelFilter parses. Interned. */
const char *setting_values_qualify_name(const char *name, const Row *settings);
