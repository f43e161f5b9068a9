#include "engine/plan/transfer_target.h"

#include "core/base/hash.h"
#include "core/schema/corpus_description.h"
#include "core/schema/hdf5_paths.h"
#include "data/dataset/overlap.h"
#include "models/training/file_snapshot.h"
#include "models/training/model_inputs.h"
#include "models/training/transfer.h"

void transfer_target_free(TransferTarget *target)
{
    input_context_free(target->context);
    g_ptr_array_unref(target->data_options);
    corpus_free(target->corpus);
    g_free(target);
}

/* Returns the indices (uint32_t) of the test split of `corpus`, or of all its pairs if it has no splits. */
static GArray *list_test_pairs(const Corpus *corpus)
{
    GArray *pair_indices = g_array_new(false, false, sizeof(uint32_t));
    for (uint32_t i = 0; i < corpus->pair_count; i++)
        if (!corpus->has_splits || corpus->pairs[i].split == SPLIT_TEST)
            g_array_append_val(pair_indices, i);
    return pair_indices;
}

/* Returns the elements of `names` that `other_names` does not contain, joined by commas. */
static const char *format_difference(StringList names, StringList other_names)
{
    StringList difference = nullptr;
    for (; *names; names++)
        if (!string_list_contains(other_names, *names))
            difference = string_list_append(difference, *names);
    return *string_list_join(difference, "") ? string_list_join(difference, ", ") : nullptr;
}

/* A binary relation does not require the target to have every class. */
static Status check_classes(const PreparedCorpus *source, const PreparedCorpus *target, bool requires_all_classes,
                            Error *err)
{
    const char *source_name = source->config->corpus_name, *target_name = target->config->corpus_name;
    StringList source_classes = dataset_get_class_names(source->context->dataset);
    StringList target_classes = dataset_get_class_names(target->context->dataset);
    const char *only_in_source = format_difference(source_classes, target_classes);
    const char *only_in_target = format_difference(target_classes, source_classes);
    if (!only_in_target && !(only_in_source && requires_all_classes))
        return STATUS_OK;
    g_autoptr(GString) differences = g_string_new(nullptr);
    if (only_in_target)
        g_string_append_printf(differences, "; only \"%s\" has %.300s", target_name, only_in_target);
    if (only_in_source)
        g_string_append_printf(differences, "; only \"%s\" has %.300s", source_name, only_in_source);
    return INPUT_ERROR(err, "the classes do not match%s; give both the same classes, or remove it from test_on",
                       differences->str);
}

/* `scored_senses` are the sense fields of the test pairs that do not overlap `source`. */
static Status check_relations(const PreparedCorpus *source, const PreparedCorpus *target,
                              const Vocabulary *scored_senses, Error *err)
{
    const Axis *relations = sweep_config_find_axis(source->config, "relation");
    for (size_t i = 0; i < relations->values->len; i++) {
        const char *relation = axis_get_value(relations, i)->string;
        bool is_multi_class = g_str_equal(relation, RELATION_ALL);
        TRY(check_classes(source, target, is_multi_class, err));
        StringList names =
            is_multi_class ? dataset_get_class_names(source->context->dataset) : string_list_append(nullptr, relation);
        for (; *names; names++) {
            StringList senses = vocabulary_get_words(scored_senses);
            while (*senses && !sense_list_contains(*senses, *names))
                senses++;
            if (!*senses)
                return INPUT_ERROR(err,
                                   "it has no unseen test pair of the class %s; remove that relation or class, or "
                                   "remove the corpus from test_on",
                                   *names);
        }
    }
    return STATUS_OK;
}

/* Records the test pairs of `target` that overlap `source`, and checks that the others can be scored. */
static Status exclude_overlap(PreparedCorpus *source, const PreparedCorpus *target, const GArray *pair_indices,
                              Error *err)
{
    const char *source_name = source->config->corpus_name, *target_name = target->config->corpus_name;
    const Corpus *corpus = input_context_get_corpus(target->context);
    if (!pair_indices->len)
        return INPUT_ERROR(err, "%s has no test split; add one, or remove the corpus from test_on", corpus->path);
    g_autoptr(SeenTexts) seen_texts = seen_texts_new(source->context->dataset, corpus);
    g_autoptr(GPtrArray) overlap_ids = g_ptr_array_new();
    g_autoptr(Vocabulary) scored_senses = vocabulary_new();
    for (size_t i = 0; i < pair_indices->len; i++) {
        const Pair *pair = &corpus->pairs[g_array_index(pair_indices, uint32_t, i)];
        if (seen_texts_contain_pair(seen_texts, pair))
            g_ptr_array_add(overlap_ids, (void *)pair->id);
        else
            vocabulary_add_word(scored_senses, pair->senses);
    }
    if (overlap_ids->len == pair_indices->len)
        return INPUT_ERROR(
            err, "the text of all its %u test pairs occurs in the train or dev pairs of \"%s\"; remove it from test_on",
            pair_indices->len, source_name);
    TRY(check_relations(source, target, scored_senses, err));

    const char *path = string_intern_printf("%s%s/id", corpus_get_examples_prefix(source_name),
                                            corpus_get_overlap_table_name(target_name));
    array_map_put_strings(source->examples, path, (StringList)overlap_ids->pdata, overlap_ids->len);
    GString *summary = source->context->summary;
    g_string_append_printf(summary, "Also tested on %u pairs of \"%s\"", pair_indices->len - overlap_ids->len,
                           target_name);
    if (overlap_ids->len)
        g_string_append_printf(
            summary, "; %u more are not scored, because their text occurs in the train or dev pairs of \"%s\"",
            overlap_ids->len, source_name);
    g_string_append(summary, ".\n");
    return STATUS_OK;
}

/* The vectors belong to the models, and so to `source`. Files of features describe pairs, and so only those of `target`
   apply. For any other key, `target` has precedence. */
static GPtrArray *combine_data_options(const SweepConfig *source, const SweepConfig *target)
{
    GPtrArray *options = data_option_array_new();
    for (size_t i = 0; i < source->data_options->len; i++)
        if (!g_str_equal(((const DataOption *)source->data_options->pdata[i])->key.name, "features"))
            data_options_put_in_corpus(options, "", source->data_options->pdata[i]);
    for (size_t i = 0; i < target->data_options->len; i++)
        if (!g_str_equal(((const DataOption *)target->data_options->pdata[i])->key.name, "vectors"))
            data_options_put_in_corpus(options, "", target->data_options->pdata[i]);
    return options;
}

static Status add_error_location(const PreparedCorpus *source, const char *target_name, Status status, Error *err)
{
    if (status != STATUS_OK)
        error_add_prefix(err, "%s: cannot test the models of \"%s\" on the corpus \"%s\": ",
                         source->config->targets_location, source->config->corpus_name, target_name);
    return status;
}

Status transfer_target_add(PreparedCorpus *source, const PreparedCorpus *target, Error *err)
{
    const Corpus *corpus = input_context_get_corpus(target->context);
    g_autoptr(GArray) pair_indices = list_test_pairs(corpus);
    const char *name = target->config->corpus_name;
    TRY(add_error_location(source, name, exclude_overlap(source, target, pair_indices, err), err));

    TransferTarget *added = g_new(TransferTarget, 1);
    *added = (TransferTarget){name, pair_indices->len, corpus_copy_pairs(corpus),
                              .data_options = combine_data_options(source->config, target->config)};
    added->context = input_context_new(added->data_options, source->context->inputs);
    added->context->results_path = source->config->path;
    input_context_add_dataset(added->context,
                              dataset_new_unlabelled(added->corpus, dataset_get_class_names(source->context->dataset)));
    transfer_export_target(target->context->dataset, pair_indices, added->context->shared_data);
    g_ptr_array_add(source->targets, added);
    return STATUS_OK;
}

/* A program receives the test pairs of `target` in the same table as those of `source`. */
static Status check_program_columns(const TransferTarget *target, const PreparedCorpus *source, const Model *model,
                                    Error *err)
{
    if (dataset_has_frames(source->context->dataset) && !target->corpus->has_frames)
        return INPUT_ERROR(err, "the model \"%s\" receives the columns frames1 and frames2, but %s has none; add them",
                           model->name, target->corpus->path);
    const char *columns = string_list_join(input_context_get_corpus(source->context)->extra_column_names, ",");
    if (*columns && !g_str_equal(columns, string_list_join(target->corpus->extra_column_names, ",")))
        return INPUT_ERROR(err, "the model \"%s\" receives the columns %s; give both corpora the same extra_columns",
                           model->name, columns);
    return STATUS_OK;
}

static Status restore_model(TransferTarget *target, const PreparedCorpus *source, const Configuration *configuration,
                            Error *err)
{
    const Model *model = configuration->model;
    if (!transfer_is_from_weights(model)) {
        TRY(check_program_columns(target, source, model, err));
        return model_check_sentences(model, configuration->spec, target->corpus, err);
    }
    for (size_t i = 0; i < model->component_count; i++) {
        const ModelComponent *component = model->components[i];
        const ModelDeclaration *declaration = component->declaration;
        if (declaration && declaration->kind == DECLARATION_FEATURES &&
            !input_context_find_option(target->context, "features", component->name))
            return INPUT_ERROR(err, "it has no features \"%s\"; add \"features: {%s: FILE}\" to it", component->name,
                               component->name);
    }
    return model_restore_inputs(model, target->context, configuration->spec, err);
}

/* The ids of jobs do not depend on a target's feature files, so each is recorded as an input, whose change is rejected.
   Its name has the hash of the features that `source` trains on, because new ones give new jobs. */
static void record_target_features(const TransferTarget *target, PreparedCorpus *source)
{
    for (size_t i = 0; i < target->data_options->len; i++) {
        const DataOption *option = target->data_options->pdata[i];
        const InputRecord *training_features =
            input_records_find(source->context->inputs, INPUT_FEATURES, option->key.qualifier);
        if (!g_str_equal(option->key.name, "features") || !training_features)
            continue;
        g_autofree FileVersion *version = file_version_read(option->value, nullptr);
        const char *name =
            string_intern_printf("test_on:%s:%s:%s", target->name, option->key.qualifier, training_features->hash.text);
        input_records_put(source->context->inputs, INPUT_DATA, name, version->hash, option->value);
    }
}

/* Returns whether a model of `plan` can read the frames of a target. A program receives those of the corpus file. */
static bool has_model_with_frames(const Plan *plan, const PreparedCorpus *source)
{
    for (size_t i = 0; i < plan->configurations->len; i++) {
        const Configuration *configuration = plan->configurations->pdata[i];
        if (*job_spec_get_input_id(configuration->spec, "frames").text ||
            *job_spec_get_input_id(configuration->spec, "encoder").text ||
            (!transfer_is_from_weights(configuration->model) && dataset_has_frames(source->context->dataset)))
            return true;
    }
    return false;
}

/* Neither the ids of jobs nor the hash of a target's pairs depend on its frames, so their sources are recorded as
   inputs, whose change is rejected. Must be called before a model tags target->corpus. */
static void record_target_frames(const TransferTarget *target, PreparedCorpus *source)
{
    const Corpus *corpus = target->corpus;
    const char *path = data_options_get_value(target->data_options, "frames", nullptr);
    uint64_t hash = 0;
    for (size_t i = 0; corpus->has_frames && i < corpus->pair_count; i++)
        hash = hash_add_string(hash_add_string(hash, corpus->pairs[i].frames[0]), corpus->pairs[i].frames[1]);
    if (*path) {
        g_autofree FileVersion *version = file_version_read(path, nullptr);
        hash = hash_add_string(hash, version->hash.text);
    }
    input_records_put(source->context->inputs, INPUT_DATA, string_intern_printf("test_on:%s:frames", target->name),
                      content_id_from_hash(hash), *path ? path : corpus->path);
}

Status transfer_target_restore_models(TransferTarget *target, PreparedCorpus *source, const Plan *plan,
                                      GData **persistent_cache, Error *err)
{
    InputContext *context = target->context;
    context->persistent_cache = persistent_cache;
    array_map_link_prefix(context->shared_data, PATH_SHARED "/", source->context->shared_data, PATH_SHARED "/");
    for (size_t i = 0; i < source->context->inputs->len; i++) { /* a renamed file has its earlier label */
        const InputRecord *input = source->context->inputs->pdata[i];
        if (input->key.kind == INPUT_VECTORS)
            data_options_put(target->data_options, "vectors", input->key.name, input->path);
    }
    if (has_model_with_frames(plan, source))
        record_target_frames(target, source);
    for (size_t i = 0; i < plan->configurations->len; i++)
        TRY(add_error_location(source, target->name, restore_model(target, source, plan->configurations->pdata[i], err),
                               err));
    record_target_features(target, source);
    g_datalist_clear(&context->cache);
    return STATUS_OK;
}
