#include "models/training/input_context.h"

#include <errno.h>
#include <unistd.h>

#include "core/schema/hdf5_paths.h"
#include "models/training/setting_definition.h"

InputContext *input_context_new(const GPtrArray *data_options, const GPtrArray *stored_inputs)
{
    InputContext *context = g_new(InputContext, 1);
    *context = (InputContext){.data_options = data_options,
                              .stored_inputs = stored_inputs,
                              .datasets = g_ptr_array_new_with_free_func((GDestroyNotify)dataset_free),
                              .shared_data = array_map_new(),
                              .inputs = input_record_array_new(),
                              .summary = g_string_new(nullptr)};
    return context;
}

void input_context_free(InputContext *context)
{
    if (!context)
        return;
    g_datalist_clear(&context->cache);
    array_map_free(context->shared_data);
    g_ptr_array_unref(context->datasets);
    g_ptr_array_unref(context->inputs);
    g_string_free(context->summary, true);
    g_free(context);
}

void input_context_add_dataset(InputContext *context, Dataset *dataset)
{
    g_ptr_array_add(context->datasets, dataset);
    context->dataset = dataset;
}

Corpus *input_context_get_corpus(const InputContext *context)
{
    return dataset_get_corpus(context->dataset);
}

const char *input_context_find_option(const InputContext *context, const char *name, const char *qualifier)
{
    const char *value = data_options_get_value(context->data_options, name, qualifier);
    return *value ? value : nullptr;
}

static const char *get_sweep_path(const InputContext *context)
{
    return data_options_get_value(context->data_options, SWEEP_PATH_OPTION, nullptr);
}

Status input_context_require_path(const InputContext *context, const char *name, const char *qualifier,
                                  const char *component_name, const char **path, Error *err)
{
    if (!(*path = input_context_find_option(context, name, qualifier)))
        return INPUT_ERROR(err, "%s: the model \"%s\" requires \"%s\"; add it under data:", get_sweep_path(context),
                           component_name, name);
    const char *location = data_options_find(context->data_options, name, qualifier)->location;
    if (location && *location && access(*path, R_OK) != 0)
        return INPUT_ERROR(
            err, "%s: cannot read %s: %s; a relative path is resolved from the %s", location, *path, g_strerror(errno),
            g_str_has_prefix(location, OVERRIDE_LOCATION_PREFIX) ? "working directory" : "directory of the sweep file");
    return STATUS_OK;
}

/* Sets `*path` to the corpus path with `qualifier`, or to nullptr if there is none. */
static Status find_corpus_path(const InputContext *context, const char *qualifier, const char **path, Error *err)
{
    *path = input_context_find_option(context, DATASET_INPUT_NAME, qualifier);
    return *path ? input_context_require_path(context, DATASET_INPUT_NAME, qualifier, "", path, err) : STATUS_OK;
}

Status input_context_get_dataset_options(const InputContext *context, DatasetOptions *options, Error *err)
{
    TRY(find_corpus_path(context, nullptr, &options->source.path, err));
    for (Split split = SPLIT_TRAIN; split < SPLIT_NONE; split++)
        TRY(find_corpus_path(context, split_get_name(split), &options->source.split_paths[split], err));

    static const SettingDefinition BALANCE_TEST = {.name = "balance_test", .type = SETTING_BOOL};
    const char *text = input_context_find_option(context, BALANCE_TEST.name, nullptr);
    Value value;
    if (setting_parse_value(&BALANCE_TEST, text ? text : "true", &value, err) != STATUS_OK)
        return INPUT_ERROR(err, "%s: %s", get_sweep_path(context), err->message);
    options->balances_mined_pairs = value.integer;
    return STATUS_OK;
}

const char *input_context_get_setting_location(const InputContext *context, const char *name)
{
    return row_find_string(context->setting_locations, name, get_sweep_path(context));
}

InputRecord *input_context_record_input(InputContext *context, InputKind kind, const char *name, uint64_t hash,
                                        const char *path)
{
    return input_records_put(context->inputs, kind, name, content_id_from_hash(hash), path ? path : "");
}

Status input_context_require_shared_array(InputContext *context, ContentId id, const char *name, ArrayType type,
                                          size_t row_count, size_t column_count, const Array **array, Error *err)
{
    Status status = array_map_require_array(context->shared_data, shared_array_get_path(id, name), type, row_count,
                                            column_count, array, err);
    if (status != STATUS_OK && context->results_path)
        error_add_prefix(err, "%s: /", context->results_path);
    return status;
}

Status input_context_load_vocabulary(InputContext *context, ContentId id, const char *name, Vocabulary **vocabulary,
                                     Error *err)
{
    const Array *words;
    TRY(input_context_require_shared_array(context, id, name, ARRAY_STRING, ANY_EXTENT, 0, &words, err));
    g_autoptr(Vocabulary) loaded = vocabulary_new_from_array(words);
    if (vocabulary_get_size(loaded) != words->row_count)
        return INPUT_ERROR(err, "%s: /%s contains a duplicate string; use the file that the run wrote",
                           context->results_path, words->name);
    *vocabulary = g_steal_pointer(&loaded);
    return STATUS_OK;
}

const char *shared_array_get_path(ContentId id, const char *name)
{
    return string_intern_printf(PATH_SHARED "/%s/%s", id.text, name);
}

Vocabulary *vocabulary_new_from_array(const Array *words)
{
    Vocabulary *vocabulary = vocabulary_new();
    for (size_t i = 0; words && i < words->row_count; i++)
        vocabulary_add_word(vocabulary, array_get_string(words, i));
    return vocabulary;
}
