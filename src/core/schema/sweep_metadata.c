#include "core/schema/sweep_metadata.h"

/* Returns one line "first[i]<tab>second[i]" for each i. */
static Value encode_string_pairs(StringList first, StringList second)
{
    g_autoptr(GString) text = g_string_new(nullptr);
    for (size_t i = 0; i < string_list_get_count(first); i++)
        g_string_append_printf(text, "%s%s\t%s", i ? "\n" : "", first[i], second[i]);
    return value_from_string(text->str);
}

static bool decode_string_pairs(Value value, StringList *first, StringList *second)
{
    *first = *second = string_list_split("", "\n");
    for (StringList line = string_list_split(value.string, "\n"); *line; line++) {
        StringList pair = string_list_split(*line, "\t");
        if (string_list_get_count(pair) != 2)
            return false;
        *first = string_list_append(*first, pair[0]);
        *second = string_list_append(*second, pair[1]);
    }
    return true;
}

static Value encode_comparisons(const void *member)
{
    const ComparisonList *comparisons = member;
    return encode_string_pairs(comparisons->system_a, comparisons->system_b);
}

static bool decode_comparisons(Value value, void *member)
{
    ComparisonList *comparisons = member;
    return decode_string_pairs(value, &comparisons->system_a, &comparisons->system_b);
}

static Value encode_display_names(const void *member)
{
    const DisplayNames *display_names = member;
    return encode_string_pairs(display_names->names, display_names->texts);
}

static bool decode_display_names(Value value, void *member)
{
    DisplayNames *display_names = member;
    return decode_string_pairs(value, &display_names->names, &display_names->texts);
}

const char *score_metric_get_name(ScoreMetric metric)
{
    return metric == METRIC_ACCURACY ? "accuracy" : "macro_f1";
}

Status score_metric_parse_name(const char *name, ScoreMetric *metric, Error *err)
{
    *metric = g_ascii_strcasecmp(name, "accuracy") == 0 ? METRIC_ACCURACY : METRIC_F1;
    if (g_ascii_strcasecmp(name, score_metric_get_name(*metric)) != 0 && g_ascii_strcasecmp(name, "f1") != 0)
        return INPUT_ERROR(err, "unknown metric \"%s\"; expected macro_f1 or accuracy", name);
    return STATUS_OK;
}

static Value encode_metric(const void *member)
{
    return value_from_string(score_metric_get_name(*(const ScoreMetric *)member));
}

static bool decode_metric(Value value, void *member)
{
    Error ignored_error;
    return score_metric_parse_name(*value.string ? value.string : "f1", member, &ignored_error) == STATUS_OK;
}

const char *shard_format_text(Shard shard)
{
    return shard.count ? string_intern_printf("%zu/%zu", shard.index, shard.count) : "";
}

static Value encode_shard(const void *member)
{
    return value_from_string(shard_format_text(*(const Shard *)member));
}

static bool decode_shard(Value value, void *member)
{
    StringList numbers = string_list_split(value.string, "/");
    guint64 index = 0, count = 0;
    bool is_valid = !*value.string || (string_list_get_count(numbers) == 2 &&
                                       g_ascii_string_to_unsigned(numbers[1], 10, 1, SIZE_MAX, &count, nullptr) &&
                                       g_ascii_string_to_unsigned(numbers[0], 10, 0, count - 1, &index, nullptr));
    *(Shard *)member = (Shard){index, count};
    return is_valid;
}

const ColumnCodec ComparisonList_codec = {VALUE_STRING, "lines of two tab-separated systems", encode_comparisons,
                                          decode_comparisons};
const ColumnCodec DisplayNames_codec = {VALUE_STRING, "lines of a name, a tab and its text", encode_display_names,
                                        decode_display_names};
const ColumnCodec ScoreMetric_codec = {VALUE_STRING, "macro_f1 or accuracy", encode_metric, decode_metric};
const ColumnCodec Shard_codec = {VALUE_STRING, "INDEX/COUNT or an empty string", encode_shard, decode_shard};

#define RECORD_OFFSET(member) offsetof(SweepMetadata, member)
static const RecordColumn COLUMNS[] = {SWEEP_METADATA_COLUMNS(RECORD_COLUMN){}};
const RecordSchema SWEEP_METADATA_SCHEMA = {sizeof(SweepMetadata), COLUMNS, offsetof(SweepMetadata, user_attributes)};
