/* The summary table of the values that each model's settings have in the plan. */
#include "core/schema/hdf5_paths.h"
#include "results/evaluation/setting_values.h"
#include "results/evaluation/summary_tables.h"

/* More values are summarised by their range. */
constexpr size_t MAX_LISTED_VALUE_COUNT = 8;

/* Returns a new sorted array of the distinct Values of `setting_name` among the configurations of `model_name`. */
static GArray *list_values(const RunIndex *index, const char *model_name, const char *setting_name)
{
    GArray *values = g_array_new(false, false, sizeof(Value));
    for (size_t system_index = 0; system_index < index->systems->len; system_index++) {
        const System *system = index->systems->pdata[system_index];
        for (size_t i = 0; g_str_equal(system->model_name, model_name) && i < system->configurations->len; i++) {
            Value value =
                job_spec_get_setting(((const ConfigurationRuns *)system->configurations->pdata[i])->spec, setting_name);
            g_array_append_val(values, value);
        }
    }
    g_array_sort(values, value_compare_indirect);
    size_t distinct_count = 0;
    for (Value *all = (Value *)values->data, *value = all; value != all + values->len; value++)
        if (!distinct_count || value_compare(*value, all[distinct_count - 1]) != 0)
            all[distinct_count++] = *value;
    return g_array_set_size(values, distinct_count);
}

/* Returns whether the systems of `model_name` select `setting_name` on dev, instead of each having one value of it. */
static bool is_selected_on_dev(const RunIndex *index, const char *model_name, const char *setting_name)
{
    for (size_t i = 0; i < index->systems->len; i++) {
        const System *system = index->systems->pdata[i];
        if (g_str_equal(system->model_name, model_name))
            return string_list_contains(system->axis_names, setting_name) &&
                   !row_find_value(system->fixed_settings, setting_name);
    }
    return false;
}

/* `setting` may be nullptr. */
static void append_value(GString *text, const SettingDefinition *setting, Value value)
{
    if (setting && setting->type == SETTING_BOOL)
        g_string_append(text, value_is_blank(value) ? "false" : "true");
    else
        value_append_text(text, value);
}

static const char *format_values(const SettingDefinition *setting, const GArray *values)
{
    g_autoptr(GString) text = g_string_new(nullptr);
    if (values->len > MAX_LISTED_VALUE_COUNT) {
        g_string_printf(text, "%u values from ", values->len);
        append_value(text, setting, g_array_index(values, Value, 0));
        append_value(g_string_append(text, " to "), setting, g_array_index(values, Value, values->len - 1));
        return string_intern(text->str);
    }
    for (size_t i = 0; i < values->len; i++)
        append_value(g_string_append(text, i ? ", " : ""), setting, g_array_index(values, Value, i));
    return string_intern(text->str);
}

void summary_tables_add_settings(ArrayMap *tables, const EvaluationInput *input, const RunIndex *index)
{
    g_autoptr(GPtrArray) rows = rows_new();
    for (size_t i = 0; i < input->models->len; i++) {
        const PlannedModel *model = &g_array_index(input->models, PlannedModel, i);
        for (StringList name = model->setting_names; name && *name; name++) {
            const SettingDefinition *setting =
                input->registry ? model_registry_find_setting(input->registry, *name) : nullptr;
            g_autoptr(GArray) values = list_values(index, model->name, *name);
            /* A setting whose default disables a feature, or lets the model decide, says nothing about the method. */
            if (!values->len ||
                (values->len == 1 && setting &&
                 (setting->omit_default_from_id || value_is_blank(g_array_index(values, Value, 0))) &&
                 setting_values_are_equal(g_array_index(values, Value, 0), setting_get_default_value(setting))))
                continue;
            Row *row = rows_add_row(rows);
            row_set_string(row, "model", model->name);
            row_set_string(row, "setting", *name);
            row_set_string(row, "values", format_values(setting, values));
            row_set_string(row, "role",
                           values->len == 1                                ? "fixed"
                           : is_selected_on_dev(index, model->name, *name) ? "searched"
                                                                           : "separate");
        }
    }
    array_map_put_rows(tables, PATH_SUMMARY "/settings", rows);
}
