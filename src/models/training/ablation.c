#include "models/training/ablation.h"

#include <math.h>
#include <string.h>

#include "core/base/hash.h"
#include "models/training/model.h"

bool ablation_is_setting_of_model(const char *name, const Model *model)
{
    const ModelDeclaration *declaration = model ? model->components[0]->declaration : nullptr;
    return string_list_contains(STRING_LIST("arguments", "context", "train_fraction"), name) &&
           !(declaration && string_list_contains(declaration->setting_names, name));
}

bool ablation_is_full_input(Field field, const Model *model)
{
    if (!ablation_is_setting_of_model(field.name, model))
        return false;
    return field.value.type == VALUE_STRING ? string_list_contains(STRING_LIST("both", "none"), field.value.string)
                                            : value_to_double(field.value) == 1;
}

static Value get_setting(const JobSpec *spec, const Model *model, const char *name)
{
    const Value *value = ablation_is_setting_of_model(name, model) ? row_find_value(spec->fields, name) : nullptr;
    return value ? *value : value_from_integer(0);
}

static bool is_equal_to_string(Value value, const char *string)
{
    return value.type == VALUE_STRING && strcmp(value.string, string) == 0;
}

Ablation ablation_from_spec(const JobSpec *spec, const Model *model)
{
    Value arguments = get_setting(spec, model, "arguments"), fraction = get_setting(spec, model, "train_fraction");
    bool is_sampled = fraction.type == VALUE_DOUBLE && fraction.real > 0 && fraction.real < 1;
    return (Ablation){
        .is_argument_removed = {is_equal_to_string(arguments, "arg2"), is_equal_to_string(arguments, "arg1")},
        .uses_sentences = is_equal_to_string(get_setting(spec, model, "context"), "sentence"),
        .train_fraction = is_sampled ? fraction.real : 0};
}

const char *ablation_format_input_name(Ablation ablation)
{
    const char *arguments = ablation.is_argument_removed[0]   ? "arguments=arg2"
                            : ablation.is_argument_removed[1] ? "arguments=arg1"
                                                              : "";
    return string_intern_printf("%s%s%s", arguments, *arguments && ablation.uses_sentences ? "," : "",
                                ablation.uses_sentences ? "context=sentence" : "");
}

const char *ablation_get_array_prefix(Ablation ablation)
{
    return string_intern_printf("ablations/%s/", ablation_format_input_name(ablation));
}

/* Returns whether the sentence of argument `side` has text of the other argument's sentence. */
static bool is_sentence_shared(const Pair *pair, size_t side)
{
    const char *sentence = pair->sentences[side], *other_sentence = pair->sentences[1 - side];
    return strstr(sentence, pair->text[1 - side]) || strstr(sentence, other_sentence) ||
           strstr(other_sentence, sentence);
}

void ablation_apply_context(Ablation ablation, Pair *pair)
{
    for (size_t side = 0; ablation.uses_sentences && side < 2; side++)
        if (!ablation.is_argument_removed[side] &&
            !(ablation.is_argument_removed[1 - side] && is_sentence_shared(pair, side)))
            pair->text[side] = pair->raw_text[side] = pair->sentences[side];
}

Pair ablation_apply_to_pair(Ablation ablation, Pair pair)
{
    ablation_apply_context(ablation, &pair);
    for (size_t side = 0; side < 2; side++)
        if (ablation.is_argument_removed[side])
            pair.text[side] = pair.raw_text[side] = pair.sentences[side] = pair.frames[side] = "";
    return pair;
}

static int compare_by_hash(const void *a, const void *b)
{
    uint64_t hash_a = *(const uint64_t *)a, hash_b = *(const uint64_t *)b;
    return (hash_a > hash_b) - (hash_a < hash_b);
}

static uint64_t hash_document(const Dataset *dataset, size_t pair_index, uint64_t seed)
{
    const char *document = dataset_get_pair_document(dataset, pair_index);
    uint64_t hash = hash_add_string(hash_add_string(seed, "train_fraction"), document);
    return *document ? hash : hash_add_string(hash, dataset_get_pair_id(dataset, pair_index));
}

Split *ablation_sample_documents(const Dataset *dataset, const Split *pair_splits, double fraction, uint64_t seed)
{
    size_t pair_count = dataset_get_pair_count(dataset), training_count = 0, document_count = 0;
    g_autofree uint64_t *hashes = g_new0(uint64_t, pair_count);
    for (size_t i = 0; i < pair_count; i++)
        if (pair_splits[i] == SPLIT_TRAIN)
            hashes[training_count++] = hash_document(dataset, i, seed);
    qsort(hashes, training_count, sizeof *hashes, compare_by_hash);
    for (size_t i = 0; i < training_count; i++)
        if (!document_count || hashes[i] != hashes[document_count - 1])
            hashes[document_count++] = hashes[i];
    uint64_t max_hash = hashes[MAX((size_t)round(fraction * (double)document_count), 1) - 1];

    Split *sampled_splits = g_memdup2(pair_splits, pair_count * sizeof *pair_splits);
    for (size_t i = 0; i < pair_count; i++)
        if (pair_splits[i] == SPLIT_TRAIN && hash_document(dataset, i, seed) > max_hash)
            sampled_splits[i] = SPLIT_NONE;
    return sampled_splits;
}
