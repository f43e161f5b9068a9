#include "core/schema/input_record.h"

#include <string.h>

static const char *const KIND_PREFIXES[] = {
    [INPUT_DATA] = "",
    [INPUT_VECTORS] = "vectors:",
    [INPUT_FEATURES] = "features:",
    [INPUT_ENCODER] = "encoder:",
    [INPUT_PROGRAM] = "program:",
    [INPUT_PREDICTIONS] = "predictions:",
    [INPUT_REVISION] = "revision:",
};

const char *input_key_format_text(InputKey key)
{
    return string_intern_printf("%s%s", KIND_PREFIXES[key.kind], key.name);
}

static Value encode_input_key(const void *member)
{
    return value_from_string(input_key_format_text(*(const InputKey *)member));
}

static bool decode_input_key(Value value, void *member)
{
    size_t kind = G_N_ELEMENTS(KIND_PREFIXES) - 1;
    while (kind > INPUT_DATA && !g_str_has_prefix(value.string, KIND_PREFIXES[kind]))
        kind--;
    *(InputKey *)member = (InputKey){(InputKind)kind, string_intern(value.string + strlen(KIND_PREFIXES[kind]))};
    return true;
}

const ColumnCodec InputKey_codec = {VALUE_STRING, "an input name", encode_input_key, decode_input_key};

#define RECORD_OFFSET(member) offsetof(InputRecord, member)
static const RecordColumn INPUT_COLUMNS[] = {INPUT_RECORD_COLUMNS(RECORD_COLUMN){}};
const RecordSchema INPUT_RECORD_SCHEMA = {sizeof(InputRecord), INPUT_COLUMNS, offsetof(InputRecord, options)};
#undef RECORD_OFFSET

InputRecord *input_records_find_in_corpus(const GPtrArray *inputs, const char *corpus, InputKind kind, const char *name)
{
    for (size_t i = 0; inputs && i < inputs->len; i++) {
        InputRecord *input = inputs->pdata[i];
        if (input->key.kind == kind && g_str_equal(input->key.name, name) && g_str_equal(input->corpus, corpus))
            return input;
    }
    return nullptr;
}

InputRecord *input_records_find(const GPtrArray *inputs, InputKind kind, const char *name)
{
    return input_records_find_in_corpus(inputs, "", kind, name);
}

static bool is_common_to_all_corpora(const InputRecord *input)
{
    return input->key.kind == INPUT_REVISION || input->key.kind == INPUT_PREDICTIONS;
}

GPtrArray *input_records_select_corpus(const GPtrArray *inputs, const char *corpus)
{
    GPtrArray *selected = input_record_array_new();
    for (size_t i = 0; inputs && i < inputs->len; i++) {
        InputRecord input = *(const InputRecord *)inputs->pdata[i];
        if (!is_common_to_all_corpora(&input) && !g_str_equal(input.corpus, corpus))
            continue;
        input.corpus = string_intern("");
        g_ptr_array_add(selected, input_record_copy(&input));
    }
    return selected;
}

void input_records_add_corpus(GPtrArray *inputs, const char *corpus, const GPtrArray *corpus_inputs)
{
    for (size_t i = 0; i < corpus_inputs->len; i++) {
        InputRecord input = *(const InputRecord *)corpus_inputs->pdata[i];
        input.corpus = string_intern(is_common_to_all_corpora(&input) ? "" : corpus);
        if (!input_records_find_in_corpus(inputs, input.corpus, input.key.kind, input.key.name))
            g_ptr_array_add(inputs, input_record_copy(&input));
    }
}

InputRecord *input_records_put(GPtrArray *inputs, InputKind kind, const char *name, ContentId hash, const char *path)
{
    InputRecord *input = input_records_find(inputs, kind, name);
    if (!input)
        g_ptr_array_add(inputs, input = input_record_new());
    input->key = (InputKey){kind, string_intern(name)};
    input->hash = hash;
    input->path = string_intern(path);
    return input;
}

static Value encode_data_option_key(const void *member)
{
    const DataOptionKey *key = member;
    return value_from_string(string_intern_printf("%s%s%s", key->name, *key->qualifier ? ":" : "", key->qualifier));
}

static bool decode_data_option_key(Value value, void *member)
{
    size_t name_length = strcspn(value.string, ":");
    *(DataOptionKey *)member =
        (DataOptionKey){string_intern_printf("%.*s", (int)name_length, value.string),
                        string_intern(value.string[name_length] ? value.string + name_length + 1 : "")};
    return true;
}

const ColumnCodec DataOptionKey_codec = {VALUE_STRING, "a key", encode_data_option_key, decode_data_option_key};

#define RECORD_OFFSET(member) offsetof(DataOption, member)
static const RecordColumn OPTION_COLUMNS[] = {DATA_OPTION_COLUMNS(RECORD_COLUMN){}};
const RecordSchema DATA_OPTION_SCHEMA = {sizeof(DataOption), OPTION_COLUMNS, offsetof(DataOption, other_fields)};

static DataOption *find_option(const GPtrArray *options, const char *corpus, const char *name, const char *qualifier)
{
    for (size_t i = 0; i < options->len; i++) {
        DataOption *option = options->pdata[i];
        if (g_str_equal(option->key.name, name) && g_str_equal(option->key.qualifier, qualifier ? qualifier : "") &&
            g_str_equal(option->corpus, corpus))
            return option;
    }
    return nullptr;
}

DataOption *data_options_find(const GPtrArray *options, const char *name, const char *qualifier)
{
    return find_option(options, "", name, qualifier);
}

const char *data_options_get_value(const GPtrArray *options, const char *name, const char *qualifier)
{
    const DataOption *option = data_options_find(options, name, qualifier);
    return option ? option->value : "";
}

DataOption *data_options_put(GPtrArray *options, const char *name, const char *qualifier, const char *value)
{
    DataOption *option = data_options_find(options, name, qualifier);
    if (!option)
        g_ptr_array_add(options, option = data_option_new());
    option->key = (DataOptionKey){string_intern(name), string_intern(qualifier ? qualifier : "")};
    option->value = string_intern(value);
    return option;
}

void data_options_put_in_corpus(GPtrArray *options, const char *corpus, const DataOption *option)
{
    DataOption *copy = find_option(options, corpus, option->key.name, option->key.qualifier);
    if (!copy)
        g_ptr_array_add(options, copy = data_option_copy(option));
    copy->corpus = string_intern(corpus);
    copy->value = option->value;
    copy->location = option->location;
}

GPtrArray *data_options_select_corpus(const GPtrArray *options, const char *corpus)
{
    GPtrArray *selected = data_option_array_new();
    for (size_t i = 0; i < options->len; i++)
        if (g_str_equal(((const DataOption *)options->pdata[i])->corpus, corpus))
            data_options_put_in_corpus(selected, "", options->pdata[i]);
    return selected;
}
