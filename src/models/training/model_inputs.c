#include "models/training/model_inputs.h"

#include <string.h>

#include "core/base/hash.h"
#include "core/schema/hdf5_paths.h"

constexpr char ORIGINAL_CORPUS_CACHE_KEY[] = "original corpus";

/* The context of one ablation. The parent's shared data owns it, since that links to its arrays. */
typedef struct ChildContext {
    InputContext *context;
    Corpus *corpus;
    GPtrArray *stored_inputs;
    const char *input_suffix; /* "@arguments=arg2" */
} ChildContext;

static void free_child(void *pointer)
{
    ChildContext *child = pointer;
    input_context_free(child->context);
    corpus_free(child->corpus);
    g_ptr_array_unref(child->stored_inputs);
    g_free(child);
}

static void clear_child_cache(void *child)
{
    g_datalist_clear(&((ChildContext *)child)->context->cache);
}

/* Returns the corpus of `context` as it was at the first call, before any component tagged it. */
static const Corpus *get_original_corpus(InputContext *context)
{
    const char *cache_key = string_intern_printf("%s %u", ORIGINAL_CORPUS_CACHE_KEY, context->datasets->len);
    Corpus *corpus = g_datalist_get_data(&context->cache, cache_key);
    if (!corpus) {
        corpus = corpus_copy_pairs(input_context_get_corpus(context));
        g_datalist_set_data_full(&context->cache, cache_key, corpus, (GDestroyNotify)corpus_free);
    }
    return corpus;
}

/* Returns the records of `stored_inputs` whose names end in `suffix`, without it. */
static GPtrArray *select_stored_inputs(const GPtrArray *stored_inputs, const char *suffix)
{
    GPtrArray *selected = input_record_array_new();
    for (size_t i = 0; stored_inputs && i < stored_inputs->len; i++) {
        const InputRecord *input = stored_inputs->pdata[i];
        if (!g_str_has_suffix(input->key.name, suffix))
            continue;
        InputRecord *copy = input_record_copy(input);
        copy->key.name = string_intern_printf("%.*s", (int)(strlen(input->key.name) - strlen(suffix)), input->key.name);
        g_ptr_array_add(selected, copy);
    }
    return selected;
}

static ChildContext *find_or_create_child(InputContext *parent, Ablation ablation)
{
    const char *name = ablation_format_input_name(ablation);
    const char *cache_key = string_intern_printf("ablation %s %u", name, parent->datasets->len);
    ChildContext *child = g_datalist_get_data(&parent->cache, cache_key);
    if (child)
        return child;
    child = g_new(ChildContext, 1);
    child->corpus = corpus_copy_pairs(get_original_corpus(parent));
    for (size_t i = 0; i < child->corpus->pair_count; i++)
        ablation_apply_context(ablation, &child->corpus->pairs[i]);
    child->input_suffix = string_intern_printf("@%s", name);
    child->stored_inputs = select_stored_inputs(parent->stored_inputs, child->input_suffix);
    InputContext *context = child->context = input_context_new(parent->data_options, child->stored_inputs);
    context->setting_locations = parent->setting_locations;
    context->results_path = parent->results_path;
    context->persistent_cache = parent->persistent_cache;
    context->ablation = ablation;
    input_context_add_dataset(context, dataset_new_unlabelled(child->corpus, dataset_get_class_names(parent->dataset)));
    array_map_take_ownership(parent->shared_data, child, free_child);
    g_datalist_set_data_full(&parent->cache, cache_key, child, clear_child_cache);
    return child;
}

static bool is_stored_array(const Array *array)
{
    return g_str_has_prefix(array->name, PATH_SHARED "/");
}

static bool is_program(const ModelComponent *component)
{
    return component->reads_pair_texts && !component->create_encoder;
}

/* Returns the child of `parent` in which `component` reads its inputs, or nullptr if it uses `parent`. */
static ChildContext *enter_child(InputContext *parent, const ModelComponent *component, Ablation ablation)
{
    get_original_corpus(parent);
    if (!*ablation_format_input_name(ablation) || is_program(component))
        return nullptr;
    ChildContext *child = find_or_create_child(parent, ablation);
    if (component->reads_pair_texts) {
        dataset_store_pair_texts(parent->dataset);
        dataset_store_pair_texts(child->context->dataset);
    }
    for (size_t i = 0; i < array_map_get_count(parent->shared_data); i++) {
        const Array *array = array_map_get_array(parent->shared_data, i);
        if (is_stored_array(array) && !array_map_find_array(child->context->shared_data, "%s", array->name))
            array_map_link_array(child->context->shared_data, array->name, array);
    }
    return child;
}

/* Adds the arrays, inputs and summary of `child`, which may be nullptr, to `parent`. */
static void leave_child(InputContext *parent, const ChildContext *child)
{
    if (!child)
        return;
    const InputContext *context = child->context;
    const char *prefix = ablation_get_array_prefix(context->ablation);
    for (size_t i = 0; i < array_map_get_count(context->shared_data); i++) {
        const Array *array = array_map_get_array(context->shared_data, i);
        g_autofree char *name = g_strconcat(is_stored_array(array) ? "" : prefix, array->name, nullptr);
        const Array *existing = array_map_find_array(parent->shared_data, "%s", name);
        if (!existing || existing->type != array->type) /* `restore` may convert a stored array */
            array_map_link_array(parent->shared_data, name, array);
    }
    for (size_t i = 0; i < context->inputs->len; i++) {
        const InputRecord *input = context->inputs->pdata[i];
        const char *name = string_intern_printf("%s%s", input->key.name, child->input_suffix);
        if (input_records_find(parent->inputs, input->key.kind, name))
            continue;
        InputRecord *copy = input_record_copy(input);
        copy->key.name = name;
        g_ptr_array_add(parent->inputs, copy);
    }
    if (context->summary->len && !strstr(parent->summary->str, context->summary->str))
        g_string_append_printf(parent->summary, "With %s: %s", child->input_suffix + 1, context->summary->str);
    g_string_truncate(context->summary, 0);
}

Status model_check_sentences(const Model *model, const JobSpec *spec, const Corpus *corpus, Error *err)
{
    if (!ablation_from_spec(spec, model).uses_sentences)
        return STATUS_OK;
    for (size_t i = 0; i < corpus->pair_count; i++) {
        Pair pair = corpus->pairs[i];
        if (!*pair.sentences[0] || !*pair.sentences[1])
            return INPUT_ERROR(
                err,
                "%s:%zu: context=sentence requires the sentence of each argument, but this pair has none; add the "
                "columns sentence1 and sentence2, or use context=none",
                pair.file, pair.line);
        ablation_apply_context((Ablation){.uses_sentences = true}, &pair);
        TRY(pair_check_size(&pair, err));
    }
    return STATUS_OK;
}

static ContentId identify_sentences(const Corpus *corpus)
{
    uint64_t hash = 0;
    for (const Pair *pair = corpus->pairs; pair < corpus->pairs + corpus->pair_count; pair++)
        hash = hash_add_string(hash_add_string(hash, pair->sentences[0]), pair->sentences[1]);
    return content_id_from_hash(hash);
}

static ContentId identify_extra_columns(const Corpus *corpus)
{
    uint64_t hash = hash_add_string(0, string_list_join(corpus->extra_column_names, "\t"));
    for (size_t i = 0; i < corpus->pair_count; i++)
        hash = hash_add_string(hash, corpus->pairs[i].extra_fields);
    return content_id_from_hash(hash);
}

Status model_prepare_inputs(const Model *model, InputContext *context, JobSpec *spec, Error *err)
{
    Ablation ablation = ablation_from_spec(spec, model);
    const Corpus *corpus = input_context_get_corpus(context);
    TRY(model_check_sentences(model, spec, corpus, err));
    if (ablation.uses_sentences)
        job_spec_set_input_id(spec, "context", identify_sentences(corpus));
    if (corpus->extra_column_names && is_program(model->components[0]))
        job_spec_set_input_id(spec, "columns", identify_extra_columns(corpus));
    for (size_t i = 0; i < model->component_count; i++) {
        const ModelComponent *component = model->components[i];
        const ChildContext *child = enter_child(context, component, ablation);
        if (component->prepare)
            TRY(component->prepare(component, child ? child->context : context, spec, err));
        leave_child(context, child);
    }
    return STATUS_OK;
}

Status model_restore_inputs(const Model *model, InputContext *context, const JobSpec *spec, Error *err)
{
    Ablation ablation = ablation_from_spec(spec, model);
    TRY(model_check_sentences(model, spec, input_context_get_corpus(context), err));
    for (size_t i = 0; i < model->component_count; i++) {
        const ModelComponent *component = model->components[i];
        const ChildContext *child = enter_child(context, component, ablation);
        if (component->restore)
            TRY(component->restore(component, child ? child->context : context, spec, err));
        leave_child(context, child);
    }
    return STATUS_OK;
}
