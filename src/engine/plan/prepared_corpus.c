#include "engine/plan/prepared_corpus.h"

#include "core/schema/corpus_description.h"
#include "engine/plan/transfer_target.h"

static bool has_component_that_reads_texts(const ModelRegistry *registry)
{
    const GPtrArray *components = model_registry_get_components(registry);
    for (size_t i = 0; i < components->len; i++)
        if (((const ModelComponent *)components->pdata[i])->reads_pair_texts)
            return true;
    return false;
}

/* Reads the corpus of `config` as context->dataset, records it as an input, and adds it to the shared data. */
static Status load_dataset(const SweepConfig *config, bool is_target, InputContext *context, Error *err)
{
    DatasetOptions options = {.source = {.options = config->corpus_options},
                              .is_test_only = config->role == CORPUS_TESTED_ONLY,
                              .is_test_only_without_training_pairs = config->role == CORPUS_TRAINED_IF_POSSIBLE,
                              .fold_count = sweep_config_get_fold_count(config),
                              .fold_seed = sweep_config_get_fold_seed(config),
                              .fold_count_location = sweep_config_get_location(config, "folds"),
                              .sweep_path = config->path};
    TRY(input_context_get_dataset_options(context, &options, err));
    Dataset *dataset;
    TRY(dataset_read(&options, context->summary, &dataset, err));
    input_context_add_dataset(context, dataset);
    if (dataset_is_test_only(dataset) && !is_target)
        g_string_append(context->summary, "It is not used, because it has no training pairs and no test_on lists it; "
                                          "to train on it, give it a train split or \"folds: 10\".\n");
    g_ptr_array_add(context->inputs, input_record_copy(dataset_get_input_record(dataset)));
    if (has_component_that_reads_texts(config->registry))
        dataset_store_pair_texts(dataset);
    dataset_export_arrays(dataset, context->shared_data);
    return STATUS_OK;
}

/* Returns the name under which `stored_inputs` have the corpus `name`, whose pairs have the hash `id`. It differs if
   the corpus has been renamed. */
static const char *find_stored_name(const GPtrArray *stored_inputs, const char *name, ContentId id)
{
    if (input_records_find_in_corpus(stored_inputs, name, INPUT_DATA, DATASET_INPUT_NAME))
        return name;
    for (size_t i = 0; stored_inputs && i < stored_inputs->len; i++) {
        const InputRecord *input = stored_inputs->pdata[i];
        if (input->key.kind == INPUT_DATA && content_id_is_equal(input->hash, id))
            return input->corpus;
    }
    return name;
}

Status prepared_corpus_read(SweepConfig *config, const GPtrArray *stored_inputs, bool is_target,
                            PreparedCorpus **corpus, Error *err)
{
    InputContext *context = input_context_new(config->data_options, nullptr);
    context->setting_locations = config->setting_locations;
    g_autoptr(PreparedCorpus) new_corpus = g_new(PreparedCorpus, 1);
    *new_corpus = (PreparedCorpus){.config = config,
                                   .context = context,
                                   .examples = array_map_new(),
                                   .targets = g_ptr_array_new_with_free_func((GDestroyNotify)transfer_target_free)};
    if (*config->corpus_name)
        g_string_append_printf(context->summary, "Corpus \"%s\":\n", config->corpus_name);
    TRY(load_dataset(config, is_target, context, err));
    const char *stored_name = find_stored_name(stored_inputs, config->corpus_name, dataset_get_id(context->dataset));
    context->stored_inputs = new_corpus->stored_inputs = input_records_select_corpus(stored_inputs, stored_name);
    dataset_link_examples(context->dataset, corpus_get_examples_prefix(config->corpus_name), new_corpus->examples);
    *corpus = g_steal_pointer(&new_corpus);
    return STATUS_OK;
}

void prepared_corpus_free(PreparedCorpus *corpus)
{
    if (!corpus)
        return;
    g_ptr_array_unref(corpus->targets);
    array_map_free(corpus->examples);
    input_context_free(corpus->context);
    g_clear_pointer(&corpus->stored_inputs, g_ptr_array_unref);
    g_free(corpus);
}

bool prepared_corpus_is_trained(const PreparedCorpus *corpus)
{
    return !dataset_is_test_only(corpus->context->dataset);
}
