/* The options of corpus_read. Each is a key under `data:` in a sweep file and a flag of the `corpus` command. */
#pragma once

#include "core/base/error.h"

typedef struct CorpusOption {
    const char *name, *help;
} CorpusOption;

/* Terminated by an option whose name is nullptr. An option with several values separates them with commas. */
extern const CorpusOption CORPUS_OPTIONS[];

/* Rejects an unknown option `name`, or a `value` that is invalid for it; the message suggests the nearest valid one. */
[[nodiscard]] Status corpus_option_validate(const char *name, const char *value, Error *err);
