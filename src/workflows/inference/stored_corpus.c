#include "workflows/inference/stored_corpus.h"

#include <string.h>

#include "models/training/input_context.h"

void stored_corpus_replace_option(GPtrArray *data_options, const char *key, const char *value)
{
    g_auto(GStrv) name_and_qualifier = g_strsplit(key, ":", 2);
    const char *name = name_and_qualifier[0], *qualifier = name_and_qualifier[1];
    for (size_t i = 0; !qualifier && i < data_options->len; i++) {
        DataOption *option = data_options->pdata[i];
        if (strcmp(option->key.name, name) == 0)
            option->value = string_intern(strcmp(name, DATASET_INPUT_NAME) == 0 ? "" : value);
    }
    data_options_put(data_options, name, qualifier, value);
}

Status stored_corpus_read(const char *results_path, const GPtrArray *data_options, const GPtrArray *inputs,
                          Corpus **corpus, Error *err)
{
    bool has_path = false;
    for (size_t i = 0; i < data_options->len; i++) {
        const DataOption *option = data_options->pdata[i];
        if (strcmp(option->key.name, DATASET_INPUT_NAME) != 0 || !*option->value)
            continue;
        has_path = true;
        if (!g_file_test(option->value, G_FILE_TEST_EXISTS))
            return INPUT_ERROR(err, "%s: the corpus of the training run has moved; specify it with --pairs",
                               option->value);
    }
    const InputRecord *stored_input = input_records_find(inputs, INPUT_DATA, DATASET_INPUT_NAME);
    if (!has_path || !stored_input)
        return INPUT_ERROR(err, "%s: the path of the training corpus is unknown; specify it with --pairs",
                           results_path);

    g_autoptr(InputContext) context = input_context_new(data_options, inputs);
    DatasetOptions options = {.source = {.options = stored_input->options}};
    TRY(input_context_get_dataset_options(context, &options, err));
    g_autoptr(Corpus) current_corpus = nullptr;
    ContentId id;
    TRY(dataset_read_corpus(&options, &current_corpus, &id, err));
    if (!content_id_is_equal(id, stored_input->hash))
        return INPUT_ERROR(err, "%s: the corpus has changed since the training run; specify the original with --pairs",
                           current_corpus->path);
    *corpus = g_steal_pointer(&current_corpus);
    return STATUS_OK;
}
