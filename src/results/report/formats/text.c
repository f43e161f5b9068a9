/* The plain-text writer. */
#include <string.h>

#include "results/report/formats/display_text.h"
#include "results/report/formats/report_writers.h"
#include "results/report/formats/table_layout.h"

constexpr size_t LINE_WIDTH = 100;
constexpr size_t INDENT_WIDTH = 2;

static void append_repeated(GString *output, char character, size_t repeat_count)
{
    for (size_t i = 0; i < repeat_count; i++)
        g_string_append_c(output, character);
}

/* Removes trailing spaces and appends a newline. */
static void end_line(GString *output)
{
    while (output->len && output->str[output->len - 1] == ' ')
        g_string_truncate(output, output->len - 1);
    g_string_append_c(output, '\n');
}

/* Appends as many words of `text` as fit in `width`, but at least one, padded to `width`. Returns the rest. */
static const char *append_words(GString *output, const char *text, size_t width, bool is_right_aligned)
{
    const char *end = display_text_find_word_end(text);
    size_t used_width = display_text_get_width(text, end);
    while (*end) {
        const char *next_end = display_text_find_word_end(end);
        size_t word_width = display_text_get_width(end, next_end);
        if (used_width + word_width > width)
            break;
        used_width += word_width;
        end = next_end;
    }
    size_t padding_width = width > used_width ? width - used_width : 0;
    append_repeated(output, ' ', is_right_aligned ? padding_width : 0);
    g_string_append_len(output, text, end - text);
    append_repeated(output, ' ', is_right_aligned ? 0 : padding_width);
    return end + strspn(end, " ");
}

static void write_wrapped_text(GString *output, const char *text, size_t first_indent, size_t continuation_indent)
{
    g_autofree char *sanitised_text = display_text_sanitise(text);
    size_t indent = first_indent;
    for (const char *remaining_text = sanitised_text; *remaining_text; indent = continuation_indent) {
        append_repeated(output, ' ', indent);
        remaining_text = append_words(output, remaining_text, LINE_WIDTH - indent, false);
        end_line(output);
    }
}

/* Writes as many lines as the row's longest wrapped cell needs. */
static void write_row(GString *output, const TableLayout *layout, size_t row_index)
{
    g_autofree const char **remaining_texts = g_new(const char *, layout->column_count);
    for (size_t i = 0; i < layout->column_count; i++)
        remaining_texts[i] = table_layout_get_cell(layout, row_index, i);
    bool has_remaining_text;
    do {
        has_remaining_text = false;
        for (size_t i = 0; i < layout->column_count; i++) {
            const ColumnLayout *column = &layout->columns[i];
            remaining_texts[i] = append_words(output, remaining_texts[i], column->width, column->is_numeric);
            append_repeated(output, ' ', COLUMN_GAP_WIDTH);
            has_remaining_text |= *remaining_texts[i] != '\0';
        }
        end_line(output);
    } while (has_remaining_text);
}

static void write_rule(GString *output, const TableLayout *layout)
{
    for (size_t i = 0; i < layout->column_count; i++) {
        append_repeated(output, '-', layout->columns[i].width);
        append_repeated(output, ' ', COLUMN_GAP_WIDTH);
    }
    end_line(output);
}

static void write_panel(GString *output, const TableLayout *layout)
{
    g_string_append_c(output, '\n');
    if (layout->has_heading_prefix) {
        for (size_t i = 0; i < layout->column_count; i++) {
            append_words(output, layout->columns[i].heading_prefix, layout->columns[i].width, true);
            append_repeated(output, ' ', COLUMN_GAP_WIDTH);
        }
        end_line(output);
    }
    for (size_t row_index = 0; row_index < layout->row_count; row_index++) {
        if (row_index == 1 || (row_index && row_index == layout->separator_row_index))
            write_rule(output, layout);
        if (!table_layout_is_row_empty(layout, row_index))
            write_row(output, layout, row_index);
    }
}

static void write_table(GString *output, const ReportTable *table)
{
    g_autoptr(GPtrArray) panels = table_layout_create_panels(table, LINE_WIDTH);
    for (size_t i = 0; i < panels->len; i++)
        write_panel(output, panels->pdata[i]);
}

/* Several paragraphs get a hanging indent, since no blank line separates them. */
static void write_paragraphs(GString *output, const ReportParagraphs *paragraphs)
{
    size_t continuation_indent = paragraphs->texts->len > 1 ? 2 * INDENT_WIDTH : INDENT_WIDTH;
    for (size_t i = 0; i < paragraphs->texts->len; i++)
        write_wrapped_text(output, paragraphs->texts->pdata[i], INDENT_WIDTH, continuation_indent);
}

void text_write_report(const Report *report, GString *output)
{
    if (!report->is_excerpt)
        write_wrapped_text(output, report->title, 0, 0);
    for (size_t i = 0; i < report->blocks->len; i++) {
        const ReportBlock *block = report->blocks->pdata[i];
        g_string_append(output, report->is_excerpt ? "" : "\n");
        write_wrapped_text(output, block->caption, 0, 0);
        switch (block->kind) {
        case REPORT_BLOCK_PARAGRAPHS:
            write_paragraphs(output, &block->paragraphs);
            break;
        case REPORT_BLOCK_TABLE:
            write_table(output, &block->table);
            break;
        }
    }
}
