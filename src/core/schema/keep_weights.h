/* The weight retention policy. */
#pragma once

#include "core/schema/record.h"

typedef enum KeepWeights : uint8_t {
    KEEP_WEIGHTS_UNSET, /* stored as "" */
    KEEP_WEIGHTS_ALL,
    KEEP_WEIGHTS_BEST, /* only for the seed with the highest dev F1 of each configuration */
    KEEP_WEIGHTS_NONE,
} KeepWeights;

extern const ColumnCodec KeepWeights_codec;

/* Returns "", "all", "best" or "none". */
const char *keep_weights_get_name(KeepWeights policy);
/* Sets `*policy` from one of those names, exactly as spelled. Returns false for any other `name`. */
[[nodiscard]] bool keep_weights_parse_name(const char *name, KeepWeights *policy);
