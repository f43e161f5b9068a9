#include "results/report/report.h"

#include "core/base/string_util.h"

static void free_block(ReportBlock *block)
{
    switch (block->kind) {
    case REPORT_BLOCK_PARAGRAPHS:
        g_ptr_array_unref(block->paragraphs.texts);
        break;
    case REPORT_BLOCK_TABLE:
        g_array_unref(block->table.columns);
        g_ptr_array_unref(block->table.rows);
        if (block->table.generator.context)
            block->table.generator.free_context(block->table.generator.context);
        break;
    }
    g_free(block->caption);
    g_free(block);
}

/* Takes ownership of `caption`. */
static ReportBlock *add_block(Report *report, ReportBlockKind kind, const char *key, char *caption)
{
    ReportBlock *block = g_new(ReportBlock, 1);
    *block = (ReportBlock){.kind = kind, .key = string_intern(key), .caption = caption};
    g_ptr_array_add(report->blocks, block);
    return block;
}

Report *report_new(const char *title, ...)
{
    va_list arguments;
    va_start(arguments, title);
    Report *report = g_new(Report, 1);
    *report = (Report){.title = g_strdup_vprintf(title, arguments),
                       .blocks = g_ptr_array_new_with_free_func((GDestroyNotify)free_block)};
    va_end(arguments);
    return report;
}

void report_free(Report *report)
{
    if (!report)
        return;
    g_free(report->title);
    g_ptr_array_unref(report->blocks);
    g_free(report);
}

ReportTable *report_add_table(Report *report, const char *key, const char *caption, ...)
{
    va_list arguments;
    va_start(arguments, caption);
    ReportBlock *block = add_block(report, REPORT_BLOCK_TABLE, key, g_strdup_vprintf(caption, arguments));
    va_end(arguments);
    block->table = (ReportTable){.columns = g_array_new(false, false, sizeof(ReportColumn)), .rows = rows_new()};
    return &block->table;
}

ReportColumn *report_table_add_column(ReportTable *table, const char *key, const char *heading, CellStyle style)
{
    ReportColumn column = {.key = string_intern(key), .heading = string_intern(heading), .style = style};
    g_array_append_val(table->columns, column);
    return &g_array_index(table->columns, ReportColumn, table->columns->len - 1);
}

Row *report_table_add_row(ReportTable *table, const Row *row)
{
    Row *new_row = row ? row_copy(row) : row_new();
    g_ptr_array_add(table->rows, new_row);
    return new_row;
}

ReportParagraphs *report_add_paragraphs(Report *report, const char *key, const char *heading, ...)
{
    va_list arguments;
    va_start(arguments, heading);
    ReportBlock *block = add_block(report, REPORT_BLOCK_PARAGRAPHS, key, g_strdup_vprintf(heading, arguments));
    va_end(arguments);
    block->paragraphs = (ReportParagraphs){g_ptr_array_new_with_free_func(g_free)};
    return &block->paragraphs;
}

void report_paragraphs_add_text(ReportParagraphs *paragraphs, const char *text, ...)
{
    va_list arguments;
    va_start(arguments, text);
    g_ptr_array_add(paragraphs->texts, g_strdup_vprintf(text, arguments));
    va_end(arguments);
}

bool report_block_is_empty(const ReportBlock *block)
{
    return (block->kind == REPORT_BLOCK_TABLE ? block->table.rows->len + block->table.generator.row_count
                                              : block->paragraphs.texts->len) == 0;
}

Status report_keep_block(Report *report, const char *key, Error *err)
{
    StringList valid_keys = nullptr;
    for (size_t i = report->blocks->len; i--;)
        if (report_block_is_empty(report->blocks->pdata[i]))
            g_ptr_array_remove_index(report->blocks, i);
    for (size_t i = 0; i < report->blocks->len; i++)
        valid_keys = string_list_append(valid_keys, ((const ReportBlock *)report->blocks->pdata[i])->key);
    if (!string_list_contains(valid_keys, key))
        return INPUT_ERROR(err, "this report has no table \"%s\"; expected one of %s", key,
                           string_list_join(valid_keys, ", "));
    for (size_t i = report->blocks->len; i--;)
        if (!g_str_equal(valid_keys[i], key))
            g_ptr_array_remove_index(report->blocks, i);
    report->is_excerpt = true;
    return STATUS_OK;
}
