/* The value of `threshold:`, which determines the decision threshold of each binary job. */
#pragma once

#include "core/schema/record.h"

typedef enum ThresholdKind : uint8_t {
    THRESHOLD_UNSET, /* written by release 0.1.0, which used dev for external models and 0.5 for the others */
    THRESHOLD_DEV,   /* the threshold with the job's best dev F1 */
    THRESHOLD_FIXED,
} ThresholdKind;

/* Stored as "", "dev" or the number. */
typedef struct ThresholdRule {
    ThresholdKind kind;
    double value; /* 0 unless the kind is THRESHOLD_FIXED */
} ThresholdRule;

extern const ColumnCodec ThresholdRule_codec;

/* Parses `text`: "dev" in any letter case, or a number strictly between 0 and 1. */
[[nodiscard]] Status threshold_rule_parse_text(const char *text, ThresholdRule *rule, Error *err);
/* Returns the stored form of `rule`. Interned. */
const char *threshold_rule_format_text(ThresholdRule rule);

/* Returns `rule`, or the default if it is unset. */
static inline ThresholdRule threshold_rule_apply_default(ThresholdRule rule)
{
    return rule.kind == THRESHOLD_UNSET ? (ThresholdRule){.kind = THRESHOLD_DEV} : rule;
}
