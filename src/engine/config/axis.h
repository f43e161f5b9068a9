/* The values of one setting in a sweep: a list, or a range to sample from. */
#pragma once

#include "core/base/random.h"
#include "core/io/yaml_tree.h"
#include "models/training/setting_definition.h"

constexpr size_t MAX_JOB_COUNT = 1'000'000;

typedef enum AxisSampling { SAMPLING_NONE, SAMPLING_UNIFORM, SAMPLING_LOG_UNIFORM, SAMPLING_INTEGER } AxisSampling;

typedef struct Axis {
    const SettingDefinition *setting;
    const char *location; /* "FILE:LINE"; nullptr if the sweep leaves the setting at its default */
    GArray *values;       /* Value: the distinct values of a list, or the two bounds of a range */
    AxisSampling sampling;
} Axis;

/* Returns an axis whose only value is the default of `setting`, which it borrows. The caller frees it. */
Axis *axis_new(const SettingDefinition *setting);
void axis_free(Axis *axis);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Axis, axis_free)

/* Replaces the values of `axis` by those of `node`: a value, an integer range such as 1..10, a list of those, or
   {uniform | log_uniform | integer: [low, high]}. */
[[nodiscard]] Status axis_read_values(Axis *axis, const YamlTree *node, Error *err);

/* Returns the value of `axis` at `index`, which the caller may replace. */
static inline Value *axis_get_value(const Axis *axis, size_t index)
{
    return &g_array_index(axis->values, Value, index);
}

/* Draws from `random` one value of a list, or a point of a range rounded to four significant digits. */
Value axis_draw_value(const Axis *axis, Random *random);
