/* Access to a SweepConfig. sweep_file.c reads one. */
#include "engine/config/sweep_config.h"

void sweep_config_free(SweepConfig *config)
{
    if (!config)
        return;
    g_ptr_array_unref(config->data_options);
    row_free(config->corpus_options);
    g_ptr_array_unref(config->axes);
    if (!*config->corpus_name) {
        g_ptr_array_unref(config->corpora);
        row_free(config->setting_locations);
        sweep_metadata_free(config->metadata);
    }
    g_free(config);
}

SweepConfig *sweep_config_find_corpus(const SweepConfig *config, const char *name)
{
    for (size_t i = 0; i < config->corpora->len; i++)
        if (g_ascii_strcasecmp(((SweepConfig *)config->corpora->pdata[i])->corpus_name, name) == 0)
            return config->corpora->pdata[i];
    return nullptr;
}

Axis *sweep_config_find_axis(const SweepConfig *config, const char *name)
{
    for (size_t i = 0; i < config->axes->len; i++) {
        Axis *axis = config->axes->pdata[i];
        if (g_ascii_strcasecmp(axis->setting->name, name) == 0)
            return axis;
    }
    return nullptr;
}

size_t sweep_config_get_fold_count(const SweepConfig *config)
{
    return (size_t)axis_get_value(sweep_config_find_axis(config, "folds"), 0)->integer;
}

uint64_t sweep_config_get_fold_seed(const SweepConfig *config)
{
    return (uint64_t)axis_get_value(sweep_config_find_axis(config, "fold_seed"), 0)->integer;
}

const char *sweep_config_get_location(const SweepConfig *config, const char *name)
{
    const char *location = sweep_config_find_axis(config, name)->location;
    return location ? location : config->path;
}

bool sweep_config_is_search(const SweepConfig *config)
{
    return config->metadata->search_budget || config->metadata->is_racing;
}

void sweep_config_copy_metadata(const SweepConfig *config, SweepMetadata *metadata)
{
    const SweepMetadata *source = config->metadata;
    metadata->sweep_file_text = source->sweep_file_text;
    metadata->overrides_text = source->overrides_text;
    metadata->group_by = source->group_by;
    metadata->comparisons = source->comparisons;
    metadata->margin = source->margin;
    metadata->threshold_rule = source->threshold_rule;
    metadata->metric = source->metric;
    metadata->slice_names = source->slice_names;
    metadata->display_names = source->display_names;
    metadata->alpha = source->alpha;
    metadata->test_name = source->test_name;
    metadata->correction_name = source->correction_name;
    metadata->keep_weights = source->keep_weights;
    metadata->time_limit_seconds = source->time_limit_seconds;
    metadata->search_budget = source->search_budget;
    metadata->is_racing = source->is_racing;
    metadata->search_seed = source->search_seed;
    metadata->max_seed_count = source->max_seed_count;
}
