/* Parses the pair table and DISRPT's .rels. */
#include <string.h>

#include "core/io/table_reader.h"
#include "data/corpus/reader/formats.h"
#include "data/corpus/reader/record_columns.h"

const char *const PAIR_TABLE_COLUMNS[] = {"arg1", "arg2", nullptr};
const char *const RELS_COLUMNS[] = {"unit1_txt", "unit2_txt", nullptr};

static const char *get_table_field(const void *table, size_t column_index)
{
    return table_reader_get_field(table, column_index);
}

static Status select_columns(CorpusReader *reader, const TableReader *table, FormatColumns format_columns,
                             RecordColumns **columns, Error *err)
{
    return record_columns_select(reader, table_reader_get_column_names(table), format_columns,
                                 table_reader_get_line_number(table), columns, err);
}

/* Returns the current field at `column_index` if it is a PDTB relation type, and otherwise nullptr. */
static const char *find_relation_type(const TableReader *table, size_t column_index)
{
    return relation_type_get_name(relation_type_parse(table_reader_get_field(table, column_index)));
}

Status format_parse_pair_table(CorpusReader *reader, TextFile *file, Error *err)
{
    g_autoptr(TableReader) table = nullptr;
    TRY(table_reader_open_file(file, PAIR_TABLE_COLUMNS, &table, err));
    size_t id_column = table_reader_find_column(table, "id");
    size_t split_column = table_reader_find_column(table, "split");
    size_t text_columns[] = {table_reader_find_column(table, "arg1"), table_reader_find_column(table, "arg2")};
    size_t frame_columns[] = {table_reader_find_column(table, "frames1"), table_reader_find_column(table, "frames2")};
    g_autoptr(RecordColumns) columns = nullptr;
    TRY(select_columns(reader, table, (FormatColumns){}, &columns, err));
    if ((frame_columns[0] == TABLE_NO_COLUMN) != (frame_columns[1] == TABLE_NO_COLUMN))
        return INPUT_ERROR(err,
                           "%s:%zu: only one of the columns frames1 and frames2 is present; provide both or neither",
                           reader->file_name, table_reader_get_line_number(table));
    reader->corpus->has_frame_columns |= frame_columns[0] != TABLE_NO_COLUMN;

    for (bool has_row;;) {
        TRY(table_reader_read_row(table, &has_row, err));
        if (!has_row) {
            record_columns_record_usage(columns);
            return STATUS_OK;
        }
        CorpusRecord record = {
            .id = table_reader_get_field(table, id_column),
            .split = table_reader_get_field(table, split_column),
            .line = table_reader_get_line_number(table),
        };
        TRY(record_columns_read_row(columns, get_table_field, table, &record, err));
        for (size_t side = 0; side < 2; side++) {
            record.text[side] = table_reader_get_field(table, text_columns[side]);
            record.frames[side] = table_reader_get_field(table, frame_columns[side]);
        }
        TRY(corpus_reader_add_record(reader, &record, err));
    }
}

/* Returns a copy of `text`, in `strings`, with spaces instead of each <*>, which marks a gap in a discontinuous unit.
 */
static const char *remove_gap_markers(GStringChunk *strings, const char *text)
{
    char *copy = g_string_chunk_insert(strings, text ? text : "");
    for (char *marker = copy; (marker = strstr(marker, "<*>"));)
        memset(marker, ' ', strlen("<*>"));
    return copy;
}

static Status set_missing_type_error(const CorpusReader *reader, const CorpusRecord *record, Error *err)
{
    if (!reader->options.classes && !reader->options.infers_classes &&
        !sense_resolver_has_class(reader->sense_resolver, record->senses))
        return INPUT_ERROR(
            err,
            "%s:%zu: \"%.80s\" is not a PDTB sense, so this corpus uses another framework, such as RST; "
            "use a *.pdtb.* file, or set the options types (all), sense_column (label) and classes (auto)",
            reader->file_name, record->line, record->senses);
    return INPUT_ERROR(err,
                       "%s:%zu: the row has no rel_type, so implicit and explicit relations cannot be distinguished; "
                       "set the option types to all, or use a release that has types",
                       reader->file_name, record->line);
}

Status format_parse_rels(CorpusReader *reader, TextFile *file, Error *err)
{
    g_autoptr(TableReader) table = nullptr;
    TRY(table_reader_open_file(file, RELS_COLUMNS, &table, err));
    size_t type_column = table_reader_find_column(table, "rel_type");
    size_t text_columns[] = {table_reader_find_column(table, "unit1_txt"),
                             table_reader_find_column(table, "unit2_txt")};
    g_autoptr(RecordColumns) columns = nullptr;
    TRY(select_columns(reader, table, (FormatColumns){.sense = "orig_label", .type = "rel_type", .document = "doc"},
                       &columns, err));
    size_t raw_columns[] = {table_reader_find_column(table, "u1_raw"), table_reader_find_column(table, "u2_raw")};
    g_autoptr(GStringChunk) row_strings = g_string_chunk_new(4096);

    for (bool has_row;;) {
        TRY(table_reader_read_row_unchecked(table, &has_row, err));
        if (!has_row)
            return STATUS_OK;
        CorpusRecord record = {
            .line = table_reader_get_line_number(table),
            .is_tokenised = true,
            .has_complete_senses = true,
            .is_from_treebank = true,
        };
        TRY(record_columns_read_row(columns, get_table_field, table, &record, err));
        g_string_chunk_clear(row_strings);
        for (size_t side = 0; side < 2; side++) {
            record.text[side] = remove_gap_markers(row_strings, table_reader_get_field(table, text_columns[side]));
            record.raw_text[side] = remove_gap_markers(row_strings, table_reader_get_field(table, raw_columns[side]));
            record.sentences[side] = remove_gap_markers(row_strings, record.sentences[side]);
        }
        if (corpus_record_is_masked(&record)) {
            /* GDTB's masked rows have two more fields than the header, before the type. */
            if (type_column != TABLE_NO_COLUMN && relation_type_parse(record.type) == RELATION_UNKNOWN)
                record.type = find_relation_type(table, type_column + 2);
        } else {
            TRY(table_reader_check_field_count(table, err));
            if (!*record.type && !reader->options.selects_all_types && !reader->is_unlabelled)
                return set_missing_type_error(reader, &record, err);
        }
        TRY(corpus_reader_add_record(reader, &record, err));
    }
}
