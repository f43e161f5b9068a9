#include "core/schema/keep_weights.h"

static const char *const POLICY_NAMES[] = {
    [KEEP_WEIGHTS_UNSET] = "", [KEEP_WEIGHTS_ALL] = "all", [KEEP_WEIGHTS_BEST] = "best", [KEEP_WEIGHTS_NONE] = "none"};

const char *keep_weights_get_name(KeepWeights policy)
{
    return POLICY_NAMES[policy];
}

bool keep_weights_parse_name(const char *name, KeepWeights *policy)
{
    for (size_t i = 0; i < G_N_ELEMENTS(POLICY_NAMES); i++) {
        if (g_str_equal(name, POLICY_NAMES[i])) {
            *policy = (KeepWeights)i;
            return true;
        }
    }
    return false;
}

static Value encode_policy(const void *member)
{
    return value_from_string(keep_weights_get_name(*(const KeepWeights *)member));
}

static bool decode_policy(Value value, void *member)
{
    return keep_weights_parse_name(value.string, member);
}

const ColumnCodec KeepWeights_codec = {VALUE_STRING, "all, best or none", encode_policy, decode_policy};
