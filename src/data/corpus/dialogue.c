#include "data/corpus/dialogue.h"

#include <inttypes.h>
#include <string.h>

#include "core/base/files.h"
#include "core/base/hash.h"
#include "core/base/string_util.h"
#include "core/io/json_reader.h"
#include "core/io/table_reader.h"
#include "core/io/utf8.h"

constexpr size_t FORMAT_PROBE_BYTES = 1 << 14;

typedef struct DialogueReader {
    DialogueVisitor *visit;
    void *context;
    size_t total_utterance_count;

    /* The dialogue being read. */
    Dialogue dialogue;
    GString *id;
    GPtrArray *utterances;
} DialogueReader;

static void add_utterance(DialogueReader *reader, const char *text, size_t line_number)
{
    if (!reader->utterances->len)
        reader->dialogue.line = line_number;
    g_ptr_array_add(reader->utterances, g_strdup(text));
}

/* Passes the current dialogue to the visitor unless it is empty, and starts a new one. */
static Status emit_dialogue(DialogueReader *reader, Error *err)
{
    Dialogue *dialogue = &reader->dialogue;
    dialogue->utterances = (const char *const *)reader->utterances->pdata;
    dialogue->utterance_count = reader->utterances->len;
    if (!reader->id->len) {
        uint64_t hash = 0;
        for (size_t i = 0; i < dialogue->utterance_count; i++)
            hash = hash_add_string(hash, dialogue->utterances[i]);
        g_string_printf(reader->id, "%016" PRIx64, hash);
    }
    dialogue->id = reader->id->str;
    reader->total_utterance_count += dialogue->utterance_count;
    if (dialogue->utterance_count)
        TRY(reader->visit(reader->context, dialogue, err));
    g_ptr_array_set_size(reader->utterances, 0);
    g_string_truncate(reader->id, 0);
    return STATUS_OK;
}

static Status read_json_dialogue(DialogueReader *reader, const json_t *object, size_t line_number, Error *err)
{
    const json_t *utterances = json_find_member(object, "utterances");
    if (!utterances || json_is_string(utterances))
        return INPUT_ERROR(err,
                           "%s:%zu: the record has no \"utterances\" array; write a dialogue as {\"id\": 1, "
                           "\"utterances\": [{\"text\": \"...\"}]}",
                           reader->dialogue.file, line_number);
    for (size_t i = 0; i < json_array_size(utterances); i++) {
        const json_t *utterance = json_array_get(utterances, i);
        const char *text =
            json_string_value(json_is_string(utterance) ? utterance : json_find_member(utterance, "text"));
        if (!text)
            return INPUT_ERROR(err, "%s:%zu: utterance %zu has no \"text\" string; add one, which may be empty",
                               reader->dialogue.file, line_number, i + 1);
        add_utterance(reader, text, line_number);
    }
    const json_t *id = json_find_member(object, "dialogue_id");
    if (!id)
        id = json_find_member(object, "id");
    int64_t integer_id;
    if (json_get_integer(id, &integer_id))
        g_string_printf(reader->id, "%" PRId64, integer_id);
    else if (json_is_string(id))
        g_strdelimit(g_string_assign(reader->id, json_string_value(id))->str, "\t\r\n", '_');
    return emit_dialogue(reader, err);
}

static Status read_json(DialogueReader *reader, TextFile *file, Error *err)
{
    g_autoptr(JsonReader) json = json_reader_new(file);
    for (const json_t *object;;) {
        TRY(json_reader_read_value(json, &object, err));
        if (!object)
            return STATUS_OK;
        TRY(read_json_dialogue(reader, object, json_reader_get_line_number(json), err));
    }
}

static size_t find_id_column(const TableReader *table)
{
    size_t column_index = TABLE_NO_COLUMN;
    for (StringList name = STRING_LIST("doc", "dialogue_id", "dialogue"); *name && column_index == TABLE_NO_COLUMN;
         name++)
        column_index = table_reader_find_column(table, *name);
    return column_index;
}

/* Each of `text_columns` contains one utterance. With two columns, each row is a dialogue; with one, consecutive rows
   with the same id are. */
static Status read_table(DialogueReader *reader, TextFile *file, StringList text_columns, Error *err)
{
    g_autoptr(TableReader) table = nullptr;
    TRY(table_reader_open_file(file, text_columns, &table, err));
    size_t id_column = find_id_column(table);
    bool is_pair_table = text_columns[1];
    for (bool has_row;;) {
        TRY(table_reader_read_row(table, &has_row, err));
        if (!has_row)
            return emit_dialogue(reader, err);
        const char *id = table_reader_get_field(table, id_column);
        bool is_full = !reader->id->len && reader->utterances->len == DIALOGUE_MAX_UTTERANCE_COUNT;
        if (is_pair_table || is_full || strcmp(reader->id->str, id) != 0)
            TRY(emit_dialogue(reader, err));
        g_string_assign(reader->id, id);
        for (StringList name = text_columns; *name; name++)
            add_utterance(reader, table_reader_get_field(table, table_reader_find_column(table, *name)),
                          table_reader_get_line_number(table));
    }
}

static Status read_plain_text(DialogueReader *reader, TextFile *file, Error *err)
{
    reader->dialogue.is_plain_text = true;
    for (char *line;;) {
        TRY(text_file_read_line(file, &line, err));
        if (!line)
            return emit_dialogue(reader, err);
        line = utf8_trim(line);
        if (strcmp(line, "EOS") == 0 || strstr(line, "BunsetuBILabel="))
            return INPUT_ERROR(err, "%s:%zu: the file is an analyser's output; provide the original text",
                               text_file_get_name(file), text_file_get_line_number(file));
        if (!*line || reader->utterances->len == DIALOGUE_MAX_UTTERANCE_COUNT)
            TRY(emit_dialogue(reader, err));
        if (*line)
            add_utterance(reader, line, text_file_get_line_number(file));
    }
}

static bool starts_with_json_object(const char *bytes)
{
    const char *start = bytes + strspn(bytes, "[ \t\r\n");
    return *start == '{' && start[1 + strspn(start + 1, " \t\r\n")] == '"';
}

static Status read_file(DialogueReader *reader, const char *path, Error *err)
{
    g_autoptr(TextFile) file = nullptr;
    TRY(text_file_open(path, &file, err));
    const char *bytes;
    size_t size;
    TRY(text_file_peek_bytes(file, FORMAT_PROBE_BYTES, &bytes, &size, err));
    reader->dialogue = (Dialogue){.file = text_file_get_name(file)};
    g_autofree char *lower_path = g_ascii_strdown(path, -1);
    if (starts_with_json_object(bytes) || g_str_has_suffix(lower_path, ".json") ||
        g_str_has_suffix(lower_path, ".jsonl"))
        return read_json(reader, file, err);
    StringList pair_columns = STRING_LIST("arg1", "arg2");
    if (table_has_header(bytes, pair_columns))
        return read_table(reader, file, pair_columns, err);
    if (g_str_has_suffix(lower_path, ".csv") || g_str_has_suffix(lower_path, ".tsv"))
        return read_table(reader, file, STRING_LIST("text"), err);
    return read_plain_text(reader, file, err);
}

Status dialogue_read_all(const char *path, DialogueVisitor *visit, void *context, Error *err)
{
    g_autoptr(GString) id = g_string_new("");
    g_autoptr(GPtrArray) utterances = g_ptr_array_new_with_free_func(g_free);
    DialogueReader reader = {.visit = visit, .context = context, .id = id, .utterances = utterances};
    g_auto(GStrv) file_paths = directory_find_files(path, STRING_LIST(".json", ".jsonl", ".txt"));
    for (char **file_path = file_paths; *file_path; file_path++)
        TRY(read_file(&reader, *file_path, err));
    if (!reader.total_utterance_count)
        return INPUT_ERROR(err, "%s: the input contains no text; provide dialogues in JSON, or plain text", path);
    return STATUS_OK;
}
