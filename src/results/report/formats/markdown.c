/* The Markdown writer. */
#include <string.h>

#include "results/report/formats/display_text.h"
#include "results/report/formats/report_writers.h"
#include "results/report/formats/table_layout.h"

/* If `is_line_start`, also escapes what would be a list marker, as in "- x" or "1. x". */
static void append_escaped(GString *output, const char *text, bool is_line_start)
{
    g_autofree char *sanitised_text = g_strstrip(display_text_sanitise(text));
    const char *list_marker = is_line_start ? sanitised_text + strspn(sanitised_text, "0123456789") : nullptr;
    for (const char *cursor = sanitised_text; *cursor; cursor++) {
        if (strchr("\\`*_[]<>|&#~$^@", *cursor) || (cursor == list_marker && strchr("-+=.):", *cursor)))
            g_string_append_c(output, '\\');
        g_string_append_c(output, *cursor);
    }
}

/* `markup` precedes `text` and is not escaped. */
static void write_line(GString *output, const char *markup, const char *text)
{
    append_escaped(g_string_append(output, markup), text, true);
    g_string_append_c(output, '\n');
}

static void append_score(GString *output, const MarkedScore *score)
{
    g_string_append_printf(output, score->is_best ? "**%s**" : "%s", score->mean);
    g_string_append_printf(output, "%s%s", *score->standard_deviation ? " ± " : "", score->standard_deviation);
    append_escaped(output, score->marks, false);
}

static void write_row(GString *output, const TableLayout *layout, size_t row_index)
{
    for (size_t i = 0; i < layout->column_count; i++) {
        const MarkedScore *score = table_layout_find_score(layout, row_index, i);
        g_string_append(output, "| ");
        if (score)
            append_score(output, score);
        else
            append_escaped(output, table_layout_get_cell(layout, row_index, i), false);
        g_string_append_c(output, ' ');
    }
    g_string_append(output, "|\n");
}

static void write_table(GString *output, const ReportTable *table)
{
    g_autoptr(TableLayout) layout = table_layout_new(table);
    write_row(g_string_append_c(output, '\n'), layout, 0);
    for (size_t i = 0; i < layout->column_count; i++)
        g_string_append(output, layout->columns[i].is_numeric ? "|---:" : "|---");
    g_string_append(output, "|\n");
    for (size_t row_index = 1; row_index < layout->row_count; row_index++)
        write_row(output, layout, row_index);
}

void markdown_write_report(const Report *report, GString *output)
{
    if (!report->is_excerpt)
        write_line(output, "# ", report->title);
    for (size_t i = 0; i < report->blocks->len; i++) {
        const ReportBlock *block = report->blocks->pdata[i];
        write_line(output, report->is_excerpt ? "" : "\n## ", block->caption);
        switch (block->kind) {
        case REPORT_BLOCK_PARAGRAPHS:
            for (size_t text_index = 0; text_index < block->paragraphs.texts->len; text_index++)
                write_line(output, "\n", block->paragraphs.texts->pdata[text_index]);
            break;
        case REPORT_BLOCK_TABLE:
            write_table(output, &block->table);
            break;
        }
    }
}
