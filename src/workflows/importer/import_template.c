#include "workflows/importer/import_template.h"

#include "core/io/quoting.h"

/* `fields` are the id, split, fold and corpus. The fold is omitted unless `has_folds`, and the corpus if it is "". */
static void write_template_row(const char *const fields[4], bool has_folds, FILE *output)
{
    const char *row[] = {fields[0], fields[1], fields[has_folds ? 2 : 3], fields[3]};
    quoting_write_tsv_row(output, row, 2 + (size_t)has_folds + (*fields[3] != '\0'));
}

static void write_corpus_rows(const Dataset *dataset, const char *corpus, bool has_folds, FILE *output)
{
    for (size_t fold_index = 0; fold_index < dataset_get_fold_count(dataset); fold_index++) {
        g_autofree char *fold_text = g_strdup_printf("%zu", fold_index);
        const Split *splits = dataset_get_pair_splits(dataset, fold_index);
        for (size_t i = 0; i < dataset_get_pair_count(dataset); i++)
            if (splits[i] == SPLIT_DEV || splits[i] == SPLIT_TEST)
                write_template_row(
                    STRING_LIST(dataset_get_pair_id(dataset, i), split_get_name(splits[i]), fold_text, corpus),
                    has_folds, output);
    }
}

Status import_template_write(ImportCorpora *corpora, FILE *output, Error *err)
{
    g_assert(*corpora->names); /* a sweep without `corpora:` has one corpus, named "" */
    bool has_folds = false;
    for (StringList name = corpora->names; *name; name++) {
        ImportCorpus *corpus;
        TRY(import_corpora_load(corpora, *name, &corpus, err));
        has_folds |= dataset_get_fold_count(corpus->dataset) > 1;
    }
    write_template_row(STRING_LIST("id", "split", "fold", **corpora->names ? CORPUS_SETTING : ""), has_folds, output);
    for (size_t i = 0; i < corpora->loaded->len; i++) {
        const ImportCorpus *corpus = corpora->loaded->pdata[i];
        write_corpus_rows(corpus->dataset, corpus->name, has_folds, output);
    }
    return STATUS_OK;
}
