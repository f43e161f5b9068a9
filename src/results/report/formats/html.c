/* The HTML writer. */
#include "results/report/formats/display_text.h"
#include "results/report/formats/report_writers.h"
#include "results/report/formats/table_layout.h"

/* A table that is wider than the window scrolls, while its first column stays visible. */
constexpr char STYLE_SHEET[] =
    ":root { color-scheme: light dark; }\n"
    "body { font: 16px/1.45 system-ui, sans-serif; max-width: 75rem; margin: auto; padding: 0 1rem 2rem; }\n"
    "h1, h2, p { overflow-wrap: anywhere; }\n"
    "h2 { font-size: 1.15rem; }\n"
    "section { margin-top: 2rem; }\n"
    ".caption { font-weight: 600; }\n"
    ".scroll { overflow-x: auto; }\n"
    "table { border-collapse: collapse; border-block: 2px solid; font-variant-numeric: tabular-nums; }\n"
    "th, td { padding: 0.15rem 0.7rem; text-align: left; }\n"
    "thead, .separator { border-bottom: 1px solid; }\n"
    "tr > :first-child { position: sticky; left: 0; background: Canvas; }\n"
    ".number { text-align: right; }\n"
    "td.number { white-space: nowrap; }\n"
    ".number sup { display: inline-block; width: 0; line-height: 0; }\n";

/* Appends the escaped `text` between the markup `prefix` and `suffix`. */
static void append_enclosed(GString *output, const char *prefix, const char *text, const char *suffix)
{
    g_autofree char *sanitised_text = display_text_sanitise(text);
    g_autofree char *escaped_text = g_markup_escape_text(sanitised_text, -1);
    g_string_append_printf(output, "%s%s%s", prefix, escaped_text, suffix);
}

static void append_score(GString *output, const MarkedScore *score)
{
    append_enclosed(output, score->is_best ? "<b>" : "", score->mean, score->is_best ? "</b>" : "");
    append_enclosed(output, *score->standard_deviation ? " ± " : "", score->standard_deviation, "");
    if (*score->marks)
        append_enclosed(output, "<sup>", score->marks, "</sup>");
}

static void write_row(GString *output, const TableLayout *layout, size_t row_index)
{
    g_string_append(output, row_index + 1 == layout->separator_row_index ? "<tr class=\"separator\">" : "<tr>");
    for (size_t i = 0; i < layout->column_count; i++) {
        g_string_append_printf(output, "<%s%s>", row_index ? "td" : "th scope=\"col\"",
                               layout->columns[i].is_numeric ? " class=\"number\"" : "");
        const MarkedScore *score = table_layout_find_score(layout, row_index, i);
        if (score)
            append_score(output, score);
        else
            append_enclosed(output, "", table_layout_get_cell(layout, row_index, i), "");
        g_string_append(output, row_index ? "</td>" : "</th>");
    }
    g_string_append(output, "</tr>\n");
}

/* The caption is outside the table, so that it wraps to the window instead of scrolling. */
static void write_table(GString *output, const ReportTable *table, const char *caption)
{
    g_autoptr(TableLayout) layout = table_layout_new(table);
    append_enclosed(output, "<p class=\"caption\">", caption, "</p>\n<div class=\"scroll\"><table>\n<thead>\n");
    write_row(output, layout, 0);
    g_string_append(output, "</thead>\n<tbody>\n");
    for (size_t row_index = 1; row_index < layout->row_count; row_index++)
        write_row(output, layout, row_index);
    g_string_append(output, "</tbody>\n</table></div>\n");
}

void html_write_report(const Report *report, GString *output)
{
    append_enclosed(output,
                    "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
                    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n<title>",
                    report->title, "</title>\n");
    g_string_append_printf(output, "<style>\n%s</style>\n</head>\n<body>\n<main>\n", STYLE_SHEET);
    if (!report->is_excerpt)
        append_enclosed(output, "<h1>", report->title, "</h1>\n");
    for (size_t i = 0; i < report->blocks->len; i++) {
        const ReportBlock *block = report->blocks->pdata[i];
        append_enclosed(output, "<section id=\"", block->key, "\">\n");
        switch (block->kind) {
        case REPORT_BLOCK_PARAGRAPHS:
            append_enclosed(output, "<h2>", block->caption, "</h2>\n");
            for (size_t text_index = 0; text_index < block->paragraphs.texts->len; text_index++)
                append_enclosed(output, "<p>", block->paragraphs.texts->pdata[text_index], "</p>\n");
            break;
        case REPORT_BLOCK_TABLE:
            write_table(output, &block->table, block->caption);
            break;
        }
        g_string_append(output, "</section>\n");
    }
    g_string_append(output, "</main>\n</body>\n</html>\n");
}
