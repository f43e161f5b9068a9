#include "workflows/inference/model_loader.h"

#include <string.h>

#include "data/corpus/corpus_option.h"
#include "data/dataset/tokenisation.h"
#include "math/kernels/kernels.h"
#include "workflows/inference/stored_corpus.h"

constexpr char CORPUS_OVERRIDE_PREFIX[] = "corpus=";

void model_loader_free(ModelLoader *loader)
{
    if (!loader)
        return;
    g_datalist_clear(&loader->persistent_cache);
    input_record_free(loader->pairs_input);
    g_ptr_array_unref(loader->inputs);
    g_ptr_array_unref(loader->data_options);
    model_registry_free(loader->registry);
    result_store_free(loader->store);
    g_free(loader);
}

/* Returns the keys that an override may set, as a nullptr-terminated array of interned or static strings. */
static GPtrArray *list_override_keys(const ModelLoader *loader)
{
    GPtrArray *keys = g_ptr_array_new_null_terminated(0, nullptr, true);
    for (const CorpusOption *option = CORPUS_OPTIONS; option->name; option++)
        g_ptr_array_add(keys, (char *)option->name);
    g_ptr_array_add(keys, "pairs");
    g_ptr_array_add(keys, "vectors");
    for (const DataKeyDefinition *key = model_registry_get_data_keys(loader->registry); key->name; key++)
        g_ptr_array_add(keys, (char *)key->name);
    for (size_t i = 0; i < loader->data_options->len; i++) {
        const DataOption *option = loader->data_options->pdata[i];
        g_ptr_array_add(keys, (char *)DataOptionKey_codec.encode(&option->key).string);
    }
    return keys;
}

static bool is_corpus_option(const char *key)
{
    for (const CorpusOption *option = CORPUS_OPTIONS; option->name; option++)
        if (strcmp(option->name, key) == 0)
            return true;
    return false;
}

static Status apply_override(ModelLoader *loader, const char *override, Error *err)
{
    g_auto(GStrv) key_and_value = g_strsplit(override, "=", 2);
    if (g_strv_length(key_and_value) != 2)
        return INPUT_ERROR(err, "the override \"%s\" has no value; write KEY=VALUE", override);
    const char *value = key_and_value[1];
    g_autoptr(GPtrArray) valid_keys = list_override_keys(loader);
    const char *key = string_find_nearest(key_and_value[0], (StringList)valid_keys->pdata);
    if (g_ascii_strcasecmp(key, key_and_value[0]) != 0)
        return INPUT_ERROR(err, "%s: its sweep has no key \"%s\" under data:; did you mean \"%s\"?", loader->path,
                           key_and_value[0], key);
    if (is_corpus_option(key)) {
        row_set_string(loader->pairs_input->options, key, value);
        return corpus_option_validate(key, value, err);
    }
    stored_corpus_replace_option(loader->data_options, key, value);
    return STATUS_OK;
}

/* Returns a copy of the data options of `corpus`, with one for the label of each vectors input: a file that was renamed
   keeps the label that its jobs have. */
static GPtrArray *copy_data_options(const SweepRecord *sweep, const char *corpus)
{
    GPtrArray *data_options = data_options_select_corpus(sweep->data_options, corpus);
    for (size_t i = 0; i < sweep->inputs->len; i++) {
        const InputRecord *input = sweep->inputs->pdata[i];
        if (input->key.kind == INPUT_VECTORS && g_str_equal(input->corpus, corpus))
            data_options_put(data_options, "vectors", input->key.name, input->path);
    }
    return data_options;
}

/* Sets `*corpus` to the training corpus that `choice` specifies, by name or by a job, or to the only one. */
static Status select_corpus(const ResultStore *store, const DiscosweepChoice *choice, const char **corpus, Error *err)
{
    const char *path = result_store_get_path(store), *name = nullptr;
    StringList corpora = sweep_record_list_training_corpora(result_store_get_sweep(store));
    for (StringList override = choice->data; override && *override; override++)
        if (g_str_has_prefix(*override, CORPUS_OVERRIDE_PREFIX))
            name = *override + strlen(CORPUS_OVERRIDE_PREFIX);
    *corpus = corpora[0];
    if (name && !**corpus)
        return INPUT_ERROR(err, "%s: its sweep has no corpora:; remove --corpus", path);
    if (name) {
        *corpus = string_find_nearest(name, corpora);
        if (g_ascii_strcasecmp(*corpus, name) != 0)
            return INPUT_ERROR(err, "%s: its sweep does not train on the corpus \"%s\"; specify one of %.300s", path,
                               name, string_list_join(corpora, ", "));
    } else if (choice->jobs && *choice->jobs) { /* an unknown id is rejected later */
        const JobResult *job = result_store_find_job(store, job_id_from_string(*choice->jobs));
        *corpus = job ? job_spec_get_corpus(&job->spec) : *corpus;
    } else if (corpora[1]) {
        return INPUT_ERROR(err, "%s: its sweep trains on several corpora; select one of %.300s with --corpus", path,
                           string_list_join(corpora, ", "));
    }
    return STATUS_OK;
}

Status model_loader_open(const char *path, const ModelRegistry *builtin_registry, const DiscosweepChoice *choice,
                         bool is_for_new_pairs, ModelLoader **loader, Error *err)
{
    g_autoptr(ResultStore) store = nullptr;
    TRY(result_store_open(path, STORE_READ, &store, err));
    const SweepRecord *sweep = result_store_get_sweep(store);
    const char *resolved_path = string_intern(result_store_get_path(store));
    if (!result_store_get_jobs(store)->len)
        return INPUT_ERROR(err, "%s: no job has finished; run its sweep first", resolved_path);
    const char *corpus;
    TRY(select_corpus(store, choice, &corpus, err));
    const InputRecord *pairs_input =
        input_records_find_in_corpus(sweep->inputs, corpus, INPUT_DATA, DATASET_INPUT_NAME);
    if (!pairs_input)
        return INPUT_ERROR(err, "%s: /inputs has no row \"pairs\"; use the file that the run wrote", resolved_path);

    g_autoptr(ModelLoader) new_loader = g_new(ModelLoader, 1);
    *new_loader = (ModelLoader){.path = resolved_path,
                                .store = g_steal_pointer(&store),
                                .corpus = corpus,
                                .inputs = input_records_select_corpus(sweep->inputs, corpus),
                                .registry = model_registry_new_from_declarations(builtin_registry, sweep->declarations),
                                .data_options = copy_data_options(sweep, corpus),
                                .pairs_input = input_record_copy(pairs_input)};
    if (is_for_new_pairs)
        stored_corpus_replace_option(new_loader->data_options, "features", "");
    for (StringList override = choice->data; override && *override; override++)
        if (!g_str_has_prefix(*override, CORPUS_OVERRIDE_PREFIX))
            TRY(apply_override(new_loader, *override, err));
    TRY(kernels_check_environment(err));
    *loader = g_steal_pointer(&new_loader);
    kernels_init();
    return STATUS_OK;
}

StringList model_loader_get_classes(const ModelLoader *loader)
{
    return sweep_record_get_classes(result_store_get_sweep(loader->store), loader->corpus);
}

InputContext *model_loader_create_context(ModelLoader *loader, Corpus *corpus)
{
    InputContext *context = input_context_new(loader->data_options, loader->inputs);
    context->results_path = loader->path;
    context->persistent_cache = &loader->persistent_cache;
    if (corpus)
        model_loader_set_corpus(loader, context, corpus);
    return context;
}

void model_loader_set_corpus(const ModelLoader *loader, InputContext *context, Corpus *corpus)
{
    StringList class_names = model_loader_get_classes(loader);
    input_context_add_dataset(context, dataset_new_unlabelled(corpus, class_names));
}

Status model_loader_link_shared_arrays(ModelLoader *loader, ContentId id, InputContext *context, Error *err)
{
    const char *prefix = shared_array_get_path(id, "");
    if (array_map_has_prefix(context->shared_data, prefix)) /* linking again would undo the conversion of a type */
        return STATUS_OK;
    const ArrayMap *arrays = g_datalist_get_data(&loader->persistent_cache, prefix);
    if (!arrays) {
        g_autoptr(ArrayMap) stored_arrays = array_map_new();
        TRY(result_store_read_shared_arrays(loader->store, id, stored_arrays, err));
        arrays = stored_arrays;
        g_datalist_set_data_full(&loader->persistent_cache, prefix, g_steal_pointer(&stored_arrays),
                                 (GDestroyNotify)array_map_free);
    }
    array_map_link_prefix(context->shared_data, prefix, arrays, "");
    return STATUS_OK;
}

Status model_loader_read_pairs(const ModelLoader *loader, CorpusSource source, Corpus **corpus, Error *err)
{
    source.options = loader->pairs_input->options;
    source.is_unlabelled = source.is_untokenised = true;
    return corpus_read(&source, corpus, err);
}

Status model_loader_tokenise_pairs(ModelLoader *loader, Corpus *corpus, Error *err)
{
    ContentId id = loader->pairs_input->hash;
    g_autoptr(Vocabulary) unsplit_tokens = nullptr;
    if (result_store_has_shared(loader->store, id)) {
        g_autoptr(InputContext) context = model_loader_create_context(loader, nullptr);
        TRY(model_loader_link_shared_arrays(loader, id, context, err));
        TRY(input_context_load_vocabulary(context, id, UNSPLIT_TOKENS_ARRAY, &unsplit_tokens, err));
    } else {
        unsplit_tokens = vocabulary_new();
    }
    return tokenisation_apply_conventions(loader->pairs_input, unsplit_tokens, corpus, err);
}

Status model_loader_read_training_corpus(ModelLoader *loader, Corpus **corpus, Error *err)
{
    return stored_corpus_read(loader->path, loader->data_options, loader->inputs, corpus, err);
}
