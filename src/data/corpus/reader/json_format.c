/* Parses the JSON of the CoNLL-2015 and 2016 shared tasks, and a pair table saved as JSON records. */
#include <inttypes.h>

#include "core/io/json_reader.h"
#include "core/io/utf8.h"
#include "data/corpus/reader/formats.h"
#include "data/corpus/reader/record_columns.h"

/* The member names of the last record, which usually are also those of the next. */
typedef struct JsonLayout {
    GStrv names;
    RecordColumns *columns; /* nullptr before the first record */
    bool is_conll;
} JsonLayout;

static void json_layout_clear(JsonLayout *layout)
{
    if (layout->columns && !layout->is_conll)
        record_columns_record_usage(layout->columns);
    g_clear_pointer(&layout->names, g_strfreev);
    g_clear_pointer(&layout->columns, record_columns_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(JsonLayout, json_layout_clear)

/* Returns false unless `value` is a string, an integer or absent. */
static bool append_scalar(GString *output, const json_t *value)
{
    int64_t integer;
    if (json_get_integer(value, &integer))
        g_string_append_printf(output, "%" PRId64, integer);
    else if (json_is_string(value))
        g_string_append(output, json_string_value(value));
    else
        return json_is_absent(value);
    return true;
}

/* Returns `value` as a trimmed string, with `separator` between the elements of an array; nullptr if it has another
   type. The caller frees the result with g_free. */
static char *convert_to_string(const json_t *value, const char *separator)
{
    g_autoptr(GString) text = g_string_new("");
    if (!json_is_array(value) && !append_scalar(text, value))
        return nullptr;
    for (size_t i = 0; i < json_array_size(value); i++)
        if (!append_scalar(g_string_append(text, i ? separator : ""), json_array_get(value, i)))
            return nullptr;
    return g_strdup(utf8_trim(text->str));
}

/* Makes `layout` describe `object`. */
static Status update_layout(CorpusReader *reader, const json_t *object, size_t line, JsonLayout *layout, Error *err)
{
    bool is_conll = !json_string_value(json_find_member(object, "Arg1")); /* CoNLL's arguments are objects */
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (void *member = json_object_iter((json_t *)object); member;
         member = json_object_iter_next((json_t *)object, member))
        g_strv_builder_add(builder, json_object_iter_key(member));
    g_auto(GStrv) names = g_strv_builder_end(builder);
    if (layout->columns && layout->is_conll == is_conll && g_strv_equal((StringList)names, (StringList)layout->names))
        return STATUS_OK;
    json_layout_clear(layout);
    *layout = (JsonLayout){.names = g_steal_pointer(&names), .is_conll = is_conll};
    FormatColumns format_columns =
        is_conll ? (FormatColumns){.sense = "Sense", .type = "Type", .document = "DocID"} : (FormatColumns){};
    format_columns.is_sense_optional = true;
    return record_columns_select(reader, (StringList)layout->names, format_columns, line, &layout->columns, err);
}

/* Appends the member `key` of `object` to `values` as a string. A value of another type is rejected if `is_required`,
   and is otherwise empty. */
static Status append_member(const CorpusReader *reader, const json_t *object, const char *key, const char *separator,
                            bool is_required, size_t line, GPtrArray *values, Error *err)
{
    char *value = convert_to_string(json_find_member(object, key), separator);
    g_ptr_array_add(values, value ? value : g_strdup(""));
    if (!value && is_required)
        return INPUT_ERROR(err, "%s:%zu: %s is neither a string nor an integer; quote it", reader->file_name, line,
                           key);
    return STATUS_OK;
}

static const char *get_member_value(const void *values, size_t member_index)
{
    return ((const GPtrArray *)values)->pdata[member_index];
}

static Status add_json_record(CorpusReader *reader, const json_t *object, size_t line, JsonLayout *layout, Error *err)
{
    TRY(update_layout(reader, object, line, layout, err));
    bool is_conll = layout->is_conll;
    g_autoptr(GPtrArray) values = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; layout->names[i]; i++)
        TRY(append_member(reader, object, layout->names[i], ";",
                          record_columns_is_label_or_document(layout->columns, i), line, values, err));
    CorpusRecord record = {.line = line, .is_from_treebank = is_conll};
    TRY(record_columns_read_row(layout->columns, get_member_value, values, &record, err));
    static const char *const OPTIONAL_KEYS[] = {"ID", "split", "frames1", "frames2"};
    const char **optional_fields[] = {&record.id, &record.split, &record.frames[0], &record.frames[1]};
    for (size_t i = 0; i < G_N_ELEMENTS(OPTIONAL_KEYS); i++) {
        TRY(append_member(reader, object, OPTIONAL_KEYS[i], " ", true, line, values, err));
        *optional_fields[i] = values->pdata[values->len - 1];
    }
    for (size_t side = 0; side < 2; side++) {
        const json_t *argument = json_find_member(object, side ? "Arg2" : "Arg1");
        record.text[side] = json_string_value(is_conll ? json_find_member(argument, "RawText") : argument);
        if (!record.text[side])
            return INPUT_ERROR(err,
                               "%s:%zu: the record has no text in Arg%zu%s; use a file with the text of both "
                               "arguments, such as the task's relations.json, not a system's output",
                               reader->file_name, line, side + 1, is_conll ? ".RawText" : "");
    }
    if (is_conll && !*record.type && !reader->is_unlabelled && !reader->options.selects_all_types)
        return INPUT_ERROR(err,
                           "%s:%zu: the relation has no Type; use a file with labels, or set the option types to all",
                           reader->file_name, line);
    return corpus_reader_add_record(reader, &record, err);
}

Status format_parse_json(CorpusReader *reader, TextFile *file, Error *err)
{
    g_autoptr(JsonReader) json = json_reader_new(file);
    g_auto(JsonLayout) layout = {};
    for (const json_t *object;;) {
        TRY(json_reader_read_value(json, &object, err));
        if (!object)
            return STATUS_OK;
        TRY(add_json_record(reader, object, json_reader_get_line_number(json), &layout, err));
    }
}
