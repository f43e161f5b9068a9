/* The CSV and JSON writers. They write every column, with unrounded numbers and one number per field. */
#include <math.h>

#include "core/base/string_util.h"
#include "core/base/vocabulary.h"
#include "core/io/quoting.h"
#include "results/report/formats/report_writers.h"

typedef struct ScalarSyntax {
    void (*append_quoted)(GString *output, const char *text);
    const char *undefined_text, *infinity_text;
} ScalarSyntax;

static const ScalarSyntax CSV_SYNTAX = {quoting_append_csv_field, "", "inf"};
static const ScalarSyntax JSON_SYNTAX = {quoting_append_json_string, "null", "null"};

/* The CSV column that contains paragraphs. */
constexpr char PARAGRAPH_COLUMN[] = "text";

/* The size at which the output is moved to Report.stream. */
constexpr size_t MAX_BUFFERED_BYTES = 1 << 16;

static size_t get_row_count(const ReportTable *table)
{
    return table->rows->len + table->generator.row_count;
}

/* Returns a stored row of `table`, or a generated one in `scratch_row`. */
static const Row *get_row(const ReportTable *table, size_t row_index, Row *scratch_row)
{
    if (row_index < table->rows->len)
        return rows_get_row(table->rows, row_index);
    table->generator.fill_row(table->generator.context, row_index - table->rows->len, scratch_row);
    return scratch_row;
}

static void flush_if_full(GString *output, FILE *stream)
{
    if (!stream || output->len < MAX_BUFFERED_BYTES)
        return;
    fwrite(output->str, 1, output->len, stream);
    g_string_truncate(output, 0);
}

static void add_fields(Row *scales, const char *key, StringList suffixes, int64_t scale)
{
    for (; *suffixes; suffixes++) {
        g_autofree char *name = g_strconcat(key, *suffixes, nullptr);
        row_set_integer(scales, name, scale);
    }
}

/* Returns the output fields of `table` in order, each with the factor that its numbers are multiplied by. */
static Row *get_field_scales(const ReportTable *table)
{
    Row *scales = row_new();
    for (size_t i = 0; i < table->columns->len; i++) {
        const ReportColumn *column = &g_array_index(table->columns, ReportColumn, i);
        switch (column->style) {
        case CELL_TEXT:
        case CELL_NUMBER:
        case CELL_ONE_DECIMAL:
        case CELL_THREE_DECIMALS:
        case CELL_P_VALUE:
            row_set_integer(scales, column->key, 1);
            break;
        case CELL_PERCENT:
        case CELL_SIGNED_PERCENT:
            row_set_integer(scales, column->key, 100);
            break;
        case CELL_MEAN_SD:
            add_fields(scales, column->key, STRING_LIST("", "_sd", "_missing"), 100);
            break;
        case CELL_MARKED_MEAN_SD:
            add_fields(scales, column->key, STRING_LIST("", "_sd", "_missing"), 100);
            add_fields(scales, column->key, STRING_LIST("_best", "_verdict"), 1);
            break;
        case CELL_INTERVAL:
        case CELL_SIGNED_INTERVAL:
            add_fields(scales, column->key, STRING_LIST("low", "high"), 100);
            break;
        }
    }
    return scales;
}

static void append_string(GString *output, const char *text, const ScalarSyntax *syntax)
{
    g_autofree char *repaired_text = g_utf8_validate(text, -1, nullptr) ? nullptr : g_utf8_make_valid(text, -1);
    syntax->append_quoted(output, repaired_text ? repaired_text : text);
}

/* `value` is nullptr for a missing field. */
static void append_value(GString *output, const Value *value, int64_t scale, const ScalarSyntax *syntax)
{
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    if (!value || isnan(value_to_double(*value)))
        g_string_append(output, syntax->undefined_text);
    else if (value->type == VALUE_STRING)
        append_string(output, value->string, syntax);
    else if (isinf(value_to_double(*value)))
        g_string_append(output, syntax->infinity_text);
    else if (scale == 1)
        value_append_text(output, *value);
    else
        g_string_append(output,
                        g_ascii_formatd(digits, sizeof digits, "%.15g", (double)scale * value_to_double(*value)));
}

static Vocabulary *collect_csv_columns(const Report *report)
{
    Vocabulary *column_names = vocabulary_new();
    for (size_t i = 0; i < report->blocks->len; i++) {
        const ReportBlock *block = report->blocks->pdata[i];
        if (block->kind == REPORT_BLOCK_PARAGRAPHS) {
            vocabulary_add_word(column_names, PARAGRAPH_COLUMN);
            continue;
        }
        g_autoptr(Row) scales = get_field_scales(&block->table);
        for (size_t field_index = 0; field_index < scales->field_count; field_index++)
            vocabulary_add_word(column_names, scales->fields[field_index].name);
    }
    return column_names;
}

static void write_csv_paragraphs(GString *output, const ReportBlock *block, StringList column_names)
{
    for (size_t i = 0; i < block->paragraphs.texts->len; i++) {
        append_string(output, block->key, &CSV_SYNTAX);
        for (StringList name = column_names; *name; name++) {
            g_string_append_c(output, ',');
            if (g_str_equal(*name, PARAGRAPH_COLUMN))
                append_string(output, block->paragraphs.texts->pdata[i], &CSV_SYNTAX);
        }
        g_string_append_c(output, '\n');
    }
}

static void write_csv_table(GString *output, FILE *stream, const ReportBlock *block, StringList column_names)
{
    g_autoptr(Row) scales = get_field_scales(&block->table), scratch_row = row_new();
    for (size_t i = 0; i < get_row_count(&block->table); i++) {
        const Row *row = get_row(&block->table, i, scratch_row);
        append_string(output, block->key, &CSV_SYNTAX);
        for (StringList name = column_names; *name; name++) {
            g_string_append_c(output, ',');
            const Value *scale = row_find_value(scales, *name);
            if (scale)
                append_value(output, row_find_value(row, *name), scale->integer, &CSV_SYNTAX);
        }
        flush_if_full(g_string_append_c(output, '\n'), stream);
    }
}

/* All blocks share one header, so that any CSV reader accepts the output. */
void csv_write_report(const Report *report, GString *output)
{
    g_autoptr(Vocabulary) columns = collect_csv_columns(report);
    StringList column_names = vocabulary_get_words(columns);
    g_string_append(output, "table");
    for (StringList name = column_names; *name; name++)
        append_string(g_string_append_c(output, ','), *name, &CSV_SYNTAX);
    g_string_append_c(output, '\n');
    for (size_t i = 0; i < report->blocks->len; i++) {
        const ReportBlock *block = report->blocks->pdata[i];
        switch (block->kind) {
        case REPORT_BLOCK_PARAGRAPHS:
            write_csv_paragraphs(output, block, column_names);
            break;
        case REPORT_BLOCK_TABLE:
            write_csv_table(output, report->stream, block, column_names);
            break;
        }
    }
}

static GString *start_json_element(GString *output, size_t element_index)
{
    return g_string_append(output, element_index ? ",\n    " : "\n    ");
}

static void write_json_rows(GString *output, FILE *stream, const ReportTable *table)
{
    g_autoptr(Row) scales = get_field_scales(table), scratch_row = row_new();
    g_autoptr(GPtrArray) quoted_keys = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < scales->field_count; i++) {
        GString *key = g_string_new(i ? ", " : "");
        append_string(key, scales->fields[i].name, &JSON_SYNTAX);
        g_ptr_array_add(quoted_keys, g_string_free(g_string_append(key, ": "), false));
    }
    for (size_t row_index = 0; row_index < get_row_count(table); row_index++) {
        const Row *row = get_row(table, row_index, scratch_row);
        g_string_append_c(start_json_element(output, row_index), '{');
        for (size_t i = 0; i < scales->field_count; i++) {
            Field scale = scales->fields[i];
            append_value(g_string_append(output, quoted_keys->pdata[i]), row_find_value(row, scale.name),
                         scale.value.integer, &JSON_SYNTAX);
        }
        flush_if_full(g_string_append_c(output, '}'), stream);
    }
}

void json_write_report(const Report *report, GString *output)
{
    append_string(g_string_append(output, "{\n  \"title\": "), report->title, &JSON_SYNTAX);
    for (size_t i = 0; i < report->blocks->len; i++) {
        const ReportBlock *block = report->blocks->pdata[i];
        append_string(g_string_append(output, ",\n  "), block->key, &JSON_SYNTAX);
        g_string_append(output, ": [");
        switch (block->kind) {
        case REPORT_BLOCK_PARAGRAPHS:
            for (size_t text_index = 0; text_index < block->paragraphs.texts->len; text_index++)
                append_string(start_json_element(output, text_index), block->paragraphs.texts->pdata[text_index],
                              &JSON_SYNTAX);
            break;
        case REPORT_BLOCK_TABLE:
            write_json_rows(output, report->stream, &block->table);
            break;
        }
        g_string_append(output, "\n  ]");
    }
    g_string_append(output, "\n}\n");
}
