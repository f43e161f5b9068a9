#include "engine/plan/grid.h"

#include <math.h>

#include "core/base/hash.h"
#include "core/schema/corpus_description.h"

/* A search stops after this many draws for each configuration of its budget, so that it terminates if there are fewer
   distinct configurations than the budget. */
constexpr size_t MAX_DRAWS_PER_SAMPLE = 50;

/* The axes of one model's settings. Each sample from the `sampled` axes is combined with each point in the Cartesian
   product of the `crossed` axes. */
typedef struct ModelAxes {
    GPtrArray *crossed, *sampled; /* borrowed Axis pointers */
} ModelAxes;

static void model_axes_clear(ModelAxes *axes)
{
    g_ptr_array_unref(axes->crossed);
    g_ptr_array_unref(axes->sampled);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ModelAxes, model_axes_clear)

/* Returns the size of the Cartesian product of `axes`, which is infinite if one is a range. */
static double count_combinations(const GPtrArray *axes)
{
    double combination_count = 1;
    for (size_t i = 0; i < axes->len; i++) {
        const Axis *axis = axes->pdata[i];
        combination_count *= axis->sampling == SAMPLING_NONE ? (double)axis->values->len : INFINITY;
    }
    return combination_count;
}

/* Returns whether `setting` is a member of JobSpec, such as the relation or the seed, and not one of its fields. */
static bool is_spec_member(const SettingDefinition *setting)
{
    return record_schema_has_column(&JOB_SPEC_SCHEMA, setting->name);
}

static ModelAxes partition_axes(const SweepConfig *config, const char *model_name)
{
    const Model *model;
    Error err;
    if (model_registry_resolve_model(config->registry, model_name, &model, &err) != STATUS_OK)
        g_error("sweep_config_read accepted an invalid model: %s", err.message);
    ModelAxes axes = {.crossed = g_ptr_array_new(), .sampled = g_ptr_array_new()};
    for (size_t i = 0; i < config->axes->len; i++) {
        Axis *axis = config->axes->pdata[i];
        if (!is_spec_member(axis->setting) && model_uses_setting(model, axis->setting))
            g_ptr_array_add(string_list_contains(config->metadata->group_by, axis->setting->name) ? axes.crossed
                                                                                                  : axes.sampled,
                            axis);
    }
    int64_t budget = config->metadata->search_budget;
    if (!budget || count_combinations(axes.sampled) <= (double)budget) {
        g_ptr_array_extend(axes.crossed, axes.sampled, nullptr, nullptr);
        g_ptr_array_set_size(axes.sampled, 0);
    }
    return axes;
}

Status grid_check_size(const SweepConfig *config, Error *err)
{
    const Axis *models = sweep_config_find_axis(config, "model");
    double job_count = 0;
    for (size_t i = 0; i < models->values->len; i++) {
        g_auto(ModelAxes) axes = partition_axes(config, axis_get_value(models, i)->string);
        job_count +=
            count_combinations(axes.crossed) * (axes.sampled->len ? (double)config->metadata->search_budget : 1);
    }
    job_count *= (double)sweep_config_find_axis(config, "relation")->values->len *
                 sweep_config_find_axis(config, "seed")->values->len *
                 (double)MAX(sweep_config_get_fold_count(config), 1);
    if (job_count > MAX_JOB_COUNT)
        return INPUT_ERROR(err,
                           "%s: the sweep has %.15g jobs, but the limit is %zu; shorten its lists, or sample from them "
                           "with \"search: {budget: 64}\"",
                           config->path, job_count, MAX_JOB_COUNT);
    return STATUS_OK;
}

/* Returns up to the search budget of distinct samples from `axes`, or one empty row if there are no axes. Each axis has
   its own random stream, so every model gets the same values, and a larger budget keeps the earlier samples. */
static Rows *draw_samples(const SweepMetadata *metadata, const GPtrArray *axes)
{
    size_t budget = axes->len ? (size_t)metadata->search_budget : 1;
    g_autofree Random *streams = g_new(Random, axes->len);
    for (size_t i = 0; i < axes->len; i++)
        streams[i] =
            random_create_stream((uint64_t)metadata->search_seed, ((const Axis *)axes->pdata[i])->setting->name);
    Rows *samples = rows_new();
    g_autoptr(GHashTable) seen_keys = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    for (size_t draw_count = 0; samples->len < budget && draw_count < MAX_DRAWS_PER_SAMPLE * budget; draw_count++) {
        g_autoptr(Row) sample = row_new();
        GString *key = g_string_new(nullptr);
        for (size_t i = 0; i < axes->len; i++) {
            const Axis *axis = axes->pdata[i];
            Value value = axis_draw_value(axis, &streams[i]);
            row_append_field(sample, (Field){axis->setting->name, value});
            value_append_text(g_string_append_c(key, '\n'), value);
        }
        if (g_hash_table_add(seen_keys, g_string_free(key, false)))
            g_ptr_array_add(samples, g_steal_pointer(&sample));
    }
    return samples;
}

/* Appends a copy of `spec` to `specs` for each configuration of its model, overwriting its settings. */
static void append_model_configurations(const SweepConfig *config, JobSpec *spec, GPtrArray *specs)
{
    g_auto(ModelAxes) axes = partition_axes(config, spec->model);
    g_autoptr(GPtrArray) samples = draw_samples(config->metadata, axes.sampled);
    size_t combination_count = (size_t)count_combinations(axes.crossed);
    for (size_t combination = 0; combination < combination_count; combination++) {
        /* `combination` is a mixed-radix number, in which the last axis varies fastest. */
        for (size_t i = axes.crossed->len, quotient = combination; i--;) {
            const Axis *axis = axes.crossed->pdata[i];
            row_set_value(spec->fields, axis->setting->name, *axis_get_value(axis, quotient % axis->values->len));
            quotient /= axis->values->len;
        }
        for (size_t i = 0; i < samples->len; i++) {
            row_set_fields(spec->fields, rows_get_row(samples, i));
            g_ptr_array_add(specs, job_spec_copy(spec));
        }
    }
}

/* Returns a spec with the folds of `config`, and every model setting at its blank value. */
static JobSpec *create_blank_spec(const SweepConfig *config)
{
    JobSpec *spec = job_spec_new();
    spec->fold_count = (int64_t)sweep_config_get_fold_count(config);
    spec->fold_seed = (int64_t)sweep_config_get_fold_seed(config);
    for (size_t i = 0; i < config->axes->len; i++) {
        const SettingDefinition *setting = ((const Axis *)config->axes->pdata[i])->setting;
        if (!is_spec_member(setting))
            row_append_field(spec->fields, (Field){setting->name, setting_get_blank_value(setting)});
    }
    job_spec_set_corpus(spec, config->corpus_name);
    job_spec_set_targets(spec, config->targets);
    return spec;
}

/* A job's id has the name of its corpus only if the pairs do not identify the corpus, or a program receives the name.
 */
static bool depends_on_corpus_name(const SweepConfig *config, const char *model_name)
{
    const ModelDeclaration *declaration =
        model_declarations_find(model_registry_get_declarations(config->registry), model_name);
    return config->has_duplicate_pairs ||
           (*config->corpus_name && declaration && string_list_contains(declaration->setting_names, CORPUS_SETTING));
}

GPtrArray *grid_list_configurations(const SweepConfig *config)
{
    GPtrArray *specs = job_spec_array_new();
    const Axis *relations = sweep_config_find_axis(config, "relation"),
               *models = sweep_config_find_axis(config, "model");
    for (size_t relation_index = 0; relation_index < relations->values->len; relation_index++) {
        for (size_t model_index = 0; model_index < models->values->len; model_index++) {
            g_autoptr(JobSpec) spec = create_blank_spec(config);
            spec->relation = axis_get_value(relations, relation_index)->string;
            spec->model = axis_get_value(models, model_index)->string;
            if (depends_on_corpus_name(config, spec->model))
                job_spec_set_input_id(spec, "corpus_name",
                                      content_id_from_hash(hash_add_string(0, config->corpus_name)));
            append_model_configurations(config, spec, specs);
        }
    }
    return specs;
}
