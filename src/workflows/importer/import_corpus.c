#include "workflows/importer/import_corpus.h"

#include "workflows/importer/stored_dataset.h"

static void free_corpus(void *pointer)
{
    ImportCorpus *corpus = pointer;
    imported_job_set_free(corpus->jobs);
    id_lookup_free(corpus->pair_lookup);
    vocabulary_free(corpus->pair_ids);
    vocabulary_free(corpus->planned_relations);
    g_ptr_array_unref(corpus->plan);
    dataset_free(corpus->stored_dataset);
    g_free(corpus);
}

ImportCorpora import_corpora_create(ResultStore *store, ModelRegistry *registry)
{
    return (ImportCorpora){store, registry, sweep_record_list_training_corpora(result_store_get_sweep(store)),
                           .loaded = g_ptr_array_new_with_free_func(free_corpus)};
}

void import_corpora_clear(ImportCorpora *corpora)
{
    g_clear_pointer(&corpora->loaded, g_ptr_array_unref);
}

ImportCorpus *import_corpora_add_dataset(ImportCorpora *corpora, const char *name, const Dataset *dataset)
{
    ImportCorpus *corpus = g_new(ImportCorpus, 1);
    *corpus = (ImportCorpus){.name = name,
                             .dataset = dataset,
                             .plan = g_ptr_array_new(),
                             .planned_relations = vocabulary_new(),
                             .pair_ids = prediction_table_index_pair_ids(dataset)};
    const GPtrArray *plan = result_store_get_sweep(corpora->store)->plan;
    for (size_t i = 0; i < plan->len; i++) {
        PlanEntry *entry = plan->pdata[i];
        if (!g_str_equal(job_spec_get_corpus(&entry->spec), name))
            continue;
        g_ptr_array_add(corpus->plan, entry);
        vocabulary_add_word(corpus->planned_relations, entry->spec.relation);
    }
    corpus->pair_lookup = id_lookup_new(corpus->pair_ids);
    corpus->jobs = imported_job_set_new(corpora->registry, dataset, corpus->plan);
    g_ptr_array_add(corpora->loaded, corpus);
    return corpus;
}

Status import_corpora_load(ImportCorpora *corpora, const char *name, ImportCorpus **corpus, Error *err)
{
    for (size_t i = 0; i < corpora->loaded->len; i++)
        if (g_ascii_strcasecmp((*corpus = corpora->loaded->pdata[i])->name, name) == 0)
            return STATUS_OK;
    const char *stored_name = string_find_nearest(name, corpora->names);
    if (g_ascii_strcasecmp(stored_name, name) != 0)
        return *stored_name
                   ? INPUT_ERROR(err, "the sweep does not train on the corpus \"%.100s\"; specify one of %.300s", name,
                                 string_list_join(corpora->names, ", "))
                   : INPUT_ERROR(err, "%s: its sweep has no corpora:; remove --corpus",
                                 result_store_get_path(corpora->store));
    Dataset *dataset;
    TRY(stored_dataset_load(corpora->store, stored_name, &dataset, err));
    *corpus = import_corpora_add_dataset(corpora, stored_name, dataset);
    (*corpus)->stored_dataset = dataset;
    return STATUS_OK;
}

GPtrArray *import_corpora_list_jobs(const ImportCorpora *corpora)
{
    GPtrArray *jobs = g_ptr_array_new();
    for (size_t i = 0; i < corpora->loaded->len; i++)
        g_ptr_array_extend(
            jobs, (GPtrArray *)imported_job_set_get_jobs(((const ImportCorpus *)corpora->loaded->pdata[i])->jobs),
            nullptr, nullptr);
    return jobs;
}
