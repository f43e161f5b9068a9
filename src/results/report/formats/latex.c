/* The LaTeX writer. */
#include <string.h>

#include "results/report/formats/display_text.h"
#include "results/report/formats/report_writers.h"
#include "results/report/formats/table_layout.h"

constexpr size_t LINE_WIDTH = 110;       /* approximate characters per line in \small type */
constexpr size_t PAPER_LINE_WIDTH = 112; /* the same across both columns of an ACL paper, in its narrower font */
constexpr size_t PAPER_COLUMN_WIDTH = 52;
constexpr size_t MAX_LINES_PER_FLOAT = 44; /* a float cannot break across pages */
constexpr size_t PANEL_HEADING_LINE_COUNT = 3;

/* Returns the LaTeX that replaces `character`, or nullptr if it needs at most a backslash. */
static const char *find_replacement(gunichar character)
{
    static const struct {
        gunichar character;
        const char *latex;
    } REPLACEMENTS[] = {{'\\', "\\textbackslash{}"},
                        {'~', "\\textasciitilde{}"},
                        {'^', "\\textasciicircum{}"},
                        {'|', "\\textbar{}"},
                        {'<', "\\textless{}"},
                        {'>', "\\textgreater{}"},
                        {'"', "\\texttt{\\char34}"},
                        {'`', "\\textasciigrave{}"},
                        {'[', "{[}"},
                        {']', "{]}"},
                        {'*', "{*}"},
                        {U'±', "$\\pm$"},
                        {U'−', "$-$"},
                        {U'–', "--"},
                        {U'†', "$^\\dagger$"},
                        {U'‡', "$^\\ddagger$"},
                        {U'→', "$\\rightarrow$"},
                        {U'×', "$\\times$"}};
    for (size_t i = 0; i < G_N_ELEMENTS(REPLACEMENTS); i++)
        if (REPLACEMENTS[i].character == character)
            return REPLACEMENTS[i].latex;
    return nullptr;
}

/* If `is_numeric`, a hyphen is written as a minus sign. */
static void append_escaped(GString *output, const char *text, bool is_numeric)
{
    g_autofree char *sanitised_text = display_text_sanitise(text);
    for (const char *cursor = sanitised_text; *cursor; cursor = g_utf8_next_char(cursor)) {
        gunichar character = is_numeric && *cursor == '-' ? U'−' : g_utf8_get_char(cursor);
        const char *replacement = find_replacement(character);
        if (replacement) {
            g_string_append(output, replacement);
            continue;
        }
        if (strchr("#$%&_{}", *cursor))
            g_string_append_c(output, '\\');
        g_string_append_unichar(output, character);
        if (strchr("-',", *cursor) && cursor[1] == *cursor)
            g_string_append(output, "{}"); /* prevents a ligature */
        else if (strchr(",:", *cursor) && g_ascii_isalpha(cursor[1]))
            g_string_append(output, "\\allowbreak{}");
    }
}

/* Appends the escaped `text` between the markup `prefix` and `suffix`. */
static void append_enclosed(GString *output, const char *prefix, const char *text, const char *suffix)
{
    append_escaped(g_string_append(output, prefix), text, false);
    g_string_append(output, suffix);
}

/* The marks take no width, and a missing standard deviation is left blank, so that the means are aligned. */
static void append_score(GString *output, const MarkedScore *score, const GArray *column_scores)
{
    size_t max_length = 0, length = strlen(score->standard_deviation);
    for (size_t i = 1; i < column_scores->len; i++)
        max_length = MAX(max_length, strlen(g_array_index(column_scores, MarkedScore, i).standard_deviation));
    append_enclosed(output, score->is_best ? "\\textbf{" : "", score->mean, score->is_best ? "}" : "");
    if (length)
        g_string_append_printf(output, " $\\pm$ %s%s", length < max_length ? "\\phantom{0}" : "",
                               score->standard_deviation);
    if (*score->marks)
        append_enclosed(output, "\\rlap{", score->marks, "}");
    if (!length && max_length)
        g_string_append_printf(output, "\\phantom{ $\\pm$ %0*d.0}", (int)max_length - 2, 0);
}

/* Returns the approximate number of lines that the row occupies. */
static size_t write_row(GString *output, const TableLayout *layout, size_t row_index)
{
    size_t line_count = 1;
    for (size_t i = 0; i < layout->column_count; i++) {
        const ColumnLayout *column = &layout->columns[i];
        const char *cell = table_layout_get_cell(layout, row_index, i);
        const MarkedScore *score = table_layout_find_score(layout, row_index, i);
        g_string_append(output, i ? " & " : "");
        if (score)
            append_score(output, score, column->scores);
        else
            append_escaped(output, cell, row_index && column->is_numeric);
        if (column->width < column->natural_width)
            line_count = MAX(line_count, 1 + display_text_get_width(cell, nullptr) / column->width);
    }
    g_string_append(output, " \\\\\n");
    return line_count;
}

static void append_column_specification(GString *output, const TableLayout *layout)
{
    for (size_t i = 0; i < layout->column_count; i++) {
        const ColumnLayout *column = &layout->columns[i];
        if (column->width < column->natural_width)
            g_string_append_printf(output, "p{%zuem}", column->width / 2 + 2);
        else
            g_string_append_c(output, column->is_numeric ? 'r' : 'l');
    }
}

/* Writes the headings of `layout` and its rows from `*row_index`, which is advanced, as one tabular that is scaled down
   if it is wider than the line. Stops when `*line_count`, that of the current float, reaches its limit. */
static void write_tabular(GString *output, const TableLayout *layout, size_t *row_index, size_t *line_count)
{
    append_column_specification(g_string_append(output, "\\sbox0{\\begin{tabular}{"), layout);
    g_string_append(output, "}\n\\toprule\n");
    for (size_t i = 0; layout->has_heading_prefix && i < layout->column_count; i++)
        append_enclosed(output, "", layout->columns[i].heading_prefix,
                        i + 1 < layout->column_count ? " & " : " \\\\\n");
    write_row(output, layout, 0);
    g_string_append(output, "\\midrule\n");
    for (size_t first_index = *row_index; *row_index < layout->row_count && *line_count < MAX_LINES_PER_FLOAT;
         ++*row_index) {
        if (*row_index == layout->separator_row_index && *row_index > first_index)
            g_string_append(output, "\\midrule\n");
        if (!table_layout_is_row_empty(layout, *row_index))
            *line_count += write_row(output, layout, *row_index);
    }
    g_string_append(output, "\\bottomrule\n\\end{tabular}}%\n"
                            "\\ifdim\\wd0>\\linewidth\\resizebox{\\linewidth}{!}{\\usebox0}\\else\\usebox0\\fi\n");
}

/* Writes one float for each page that the table needs. That of an excerpt follows the ACL style: it spans both columns
   if necessary, and its caption is below it. */
static void write_table(GString *output, const ReportBlock *block, bool is_excerpt)
{
    g_autoptr(GPtrArray) panels = table_layout_create_panels(&block->table, is_excerpt ? PAPER_LINE_WIDTH : LINE_WIDTH);
    bool spans_columns =
        is_excerpt && (panels->len > 1 || table_layout_get_width(panels->pdata[0]) > PAPER_COLUMN_WIDTH);
    const char *environment = spans_columns ? "table*" : "table";
    for (size_t panel_index = 0, row_index = 1, float_index = 0; panel_index < panels->len; float_index++) {
        g_autoptr(GString) caption = g_string_new(nullptr);
        append_enclosed(caption, "\\caption{", block->caption, float_index ? " (continued)}\n" : "}\n");
        if (is_excerpt && !float_index)
            g_string_append_printf(caption, "\\label{tab:%s}\n", block->key);
        g_string_append_printf(
            output, "%s\\begin{%s}[%s]\n%s\\centering\\small%s\n", float_index && !is_excerpt ? "\\clearpage\n" : "",
            environment, is_excerpt ? "tp" : "htbp", is_excerpt ? "" : caption->str, is_excerpt ? "" : "\\smallskip");
        for (size_t line_count = 0;;) {
            const TableLayout *panel = panels->pdata[panel_index];
            write_tabular(output, panel, &row_index, &line_count);
            if (row_index < panel->row_count)
                break;
            row_index = 1;
            if (++panel_index == panels->len ||
                line_count + PANEL_HEADING_LINE_COUNT + panel->row_count - 1 > MAX_LINES_PER_FLOAT)
                break;
            g_string_append(output, "\\par\\bigskip\n");
            line_count += PANEL_HEADING_LINE_COUNT;
        }
        g_string_append_printf(output, "%s\\end{%s}\n", is_excerpt ? caption->str : "", environment);
    }
}

static void write_paragraphs(GString *output, const ReportParagraphs *paragraphs, const char *heading)
{
    append_enclosed(output, "\\paragraph{", heading, "}\n");
    for (size_t i = 0; i < paragraphs->texts->len; i++)
        append_enclosed(output, i ? "\n" : "", paragraphs->texts->pdata[i], "\n");
}

/* pdfTeX fails on a character that it has no glyph for, so each non-ASCII character of `body` that it does not define
   is declared as its code point. */
static void declare_characters(GString *output, const char *body)
{
    g_autoptr(GHashTable) declared_characters = g_hash_table_new(nullptr, nullptr);
    for (const char *cursor = body; *cursor; cursor = g_utf8_next_char(cursor)) {
        gunichar character = g_utf8_get_char(cursor);
        if (character < 0x80 || !g_hash_table_add(declared_characters, GUINT_TO_POINTER(character)))
            continue;
        int byte_count = (int)(g_utf8_next_char(cursor) - cursor);
        g_string_append_printf(output,
                               "\\ifdefined\\Umathcode\\else\\ifcsname u8:\\detokenize{%.*s}\\endcsname\\else"
                               "\\DeclareUnicodeCharacter{%04X}{{[}U+%04X{]}}\\fi\\fi\n",
                               byte_count, cursor, character, character);
    }
}

static void write_block(GString *output, const ReportBlock *block, bool is_excerpt)
{
    switch (block->kind) {
    case REPORT_BLOCK_PARAGRAPHS:
        write_paragraphs(output, &block->paragraphs, block->caption);
        break;
    case REPORT_BLOCK_TABLE:
        write_table(output, block, is_excerpt);
        break;
    }
}

void latex_write_report(const Report *report, GString *output)
{
    if (report->is_excerpt) {
        write_block(g_string_append(output, "% Requires \\usepackage{booktabs,graphicx}.\n"), report->blocks->pdata[0],
                    true);
        return;
    }
    g_autoptr(GString) body = g_string_new(nullptr);
    append_enclosed(body, "\\section*{", report->title, "}\n");
    for (size_t i = 0; i < report->blocks->len; i++)
        write_block(g_string_append_c(body, '\n'), report->blocks->pdata[i], false);
    /* \begin{document} sets \@nodocument to \relax, so the preamble is skipped inside another document. */
    g_string_append(output, "% Compile this file alone, or \\input it into a paper that loads booktabs and graphicx.\n"
                            "\\expandafter\\ifx\\csname @nodocument\\endcsname\\relax\\def\\discosweepend{}\\else\n"
                            "\\def\\discosweepend{\\end{document}}\n\\documentclass{article}\n"
                            "\\IfFileExists{lmodern.sty}{\\usepackage{lmodern}}{}\n"
                            "\\usepackage[T1]{fontenc}\n\\usepackage[margin=2cm]{geometry}\n"
                            "\\usepackage{booktabs}\n\\usepackage{graphicx}\n");
    declare_characters(output, body->str);
    g_string_append_printf(output, "\\begin{document}\n\\fi\n\n%s\n\\discosweepend\n", body->str);
}
