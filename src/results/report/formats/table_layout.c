#include "results/report/formats/table_layout.h"

#include <math.h>
#include <string.h>

#include "core/base/string_util.h"
#include "results/report/formats/display_text.h"

/* `format` has one floating-point conversion. NaN is written as a dash. */
static void append_number(GString *cell, const char *format, double number)
{
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    g_string_append(cell, isnan(number) ? "–" : g_ascii_formatd(digits, sizeof digits, format, number));
}

static const Value *find_suffixed_field(const Row *row, const char *key, const char *suffix)
{
    g_autofree char *name = g_strconcat(key, suffix, nullptr);
    return row_find_value(row, name);
}

static void append_mean_and_sd(GString *cell, const Row *row, const char *key)
{
    const Value *missing_seeds = find_suffixed_field(row, key, "_missing");
    if (missing_seeds && !value_is_blank(*missing_seeds))
        g_string_append_c(cell, '*');
    append_number(cell, "%.1f", 100 * row_get_double(row, key));
    const Value *standard_deviation = find_suffixed_field(row, key, "_sd");
    if (standard_deviation && !isnan(value_to_double(*standard_deviation)))
        append_number(g_string_append(cell, " ± "), "%.1f", 100 * value_to_double(*standard_deviation));
}

static void append_interval(GString *cell, const Row *row, const ReportColumn *column)
{
    const Value *low = find_suffixed_field(row, column->key, "low"),
                *high = find_suffixed_field(row, column->key, "high");
    if (!low || !high)
        return;
    const char *format = column->style == CELL_SIGNED_INTERVAL ? "%+.1f" : "%.1f";
    if (isnan(value_to_double(*low))) {
        append_number(cell, format, NAN);
        return;
    }
    append_number(g_string_append_c(cell, '['), format, 100 * value_to_double(*low));
    append_number(g_string_append(cell, ", "), format, 100 * value_to_double(*high));
    g_string_append_c(cell, ']');
}

/* Appends nothing if `row` does not have the column's field. A string is appended unchanged in every style. */
static void append_cell(GString *cell, const Row *row, const ReportColumn *column)
{
    const Value *value = column->display_key ? row_find_value(row, column->display_key) : nullptr;
    value = value ? value : row_find_value(row, column->key);
    bool is_interval = column->style == CELL_INTERVAL || column->style == CELL_SIGNED_INTERVAL;
    if (!is_interval && !value)
        return;
    if (!is_interval && value->type == VALUE_STRING) {
        g_string_append(cell, value->string);
        return;
    }
    double number = value ? value_to_double(*value) : NAN;
    switch (column->style) {
    case CELL_TEXT:
    case CELL_NUMBER:
        if (isnan(number))
            append_number(cell, "%g", number);
        else
            value_append_text(cell, *value);
        break;
    case CELL_ONE_DECIMAL:
        append_number(cell, "%.1f", number);
        break;
    case CELL_THREE_DECIMALS:
        append_number(cell, "%.3f", number);
        break;
    case CELL_P_VALUE:
        if (number < 0.001)
            g_string_append(cell, "<0.001");
        else
            append_number(cell, "%.3f", number);
        break;
    case CELL_PERCENT:
        append_number(cell, "%.1f", 100 * number);
        break;
    case CELL_SIGNED_PERCENT:
        append_number(cell, "%+.1f", 100 * number);
        break;
    case CELL_MEAN_SD:
    case CELL_MARKED_MEAN_SD:
        append_mean_and_sd(cell, row, column->key);
        break;
    case CELL_INTERVAL:
    case CELL_SIGNED_INTERVAL:
        append_interval(cell, row, column);
        break;
    }
}

/* Returns the fraction `value`, which may be nullptr, as an interned percentage. */
static const char *format_percentage(const Value *value)
{
    g_autoptr(GString) text = g_string_new(nullptr);
    if (value)
        append_number(text, "%.1f", 100 * value_to_double(*value));
    return string_intern(text->str);
}

static MarkedScore get_marked_score(const Row *row, const char *key)
{
    const Value *standard_deviation = find_suffixed_field(row, key, "_sd");
    const char *verdict = row_find_string(row, string_intern_printf("%s_verdict", key), "");
    bool has_missing_seeds = *row_find_string(row, string_intern_printf("%s_missing", key), "");
    return (MarkedScore){.mean = format_percentage(row_find_value(row, key)),
                         .standard_deviation = standard_deviation && !isnan(value_to_double(*standard_deviation))
                                                   ? format_percentage(standard_deviation)
                                                   : "",
                         .marks = string_intern_printf("%s%s",
                                                       g_str_equal(verdict, "better")  ? "†"
                                                       : g_str_equal(verdict, "worse") ? "‡"
                                                                                       : "",
                                                       has_missing_seeds ? "*" : ""),
                         .is_best = row_find_integer(row, string_intern_printf("%s_best", key), 0)};
}

/* Returns what follows the mean in the plain text of `score`. Bold is written as in Markdown. Interned. */
static const char *format_score_suffix(MarkedScore score)
{
    return string_intern_printf("%s%s%s%s", *score.standard_deviation ? " ± " : "", score.standard_deviation,
                                score.is_best ? "**" : "", score.marks);
}

/* Sets the scores of `layout`, and its cells to their plain text, which is padded so that the means are aligned. */
static void format_marked_scores(ColumnLayout *layout, const char *key, const Rows *rows)
{
    layout->scores = g_array_new(false, true, sizeof(MarkedScore));
    MarkedScore *scores = &g_array_index(g_array_set_size(layout->scores, rows->len + 1), MarkedScore, 1);
    size_t suffix_width = 0;
    for (size_t i = 0; i < rows->len; i++) {
        scores[i] = get_marked_score(rows_get_row(rows, i), key);
        suffix_width = MAX(suffix_width, display_text_get_width(format_score_suffix(scores[i]), nullptr));
    }
    for (size_t i = 0; i < rows->len; i++) {
        const char *suffix = format_score_suffix(scores[i]);
        g_free(layout->cells->pdata[i + 1]);
        layout->cells->pdata[i + 1] =
            g_strdup_printf("%s%s%s%*s", scores[i].is_best ? "**" : "", scores[i].mean, suffix,
                            (int)(suffix_width - display_text_get_width(suffix, nullptr)), "");
    }
}

static void measure_column(ColumnLayout *column)
{
    size_t width = display_text_get_width(column->heading_prefix, nullptr);
    for (size_t i = 0; i < column->cells->len; i++) {
        size_t cell_width = display_text_get_width(column->cells->pdata[i], nullptr);
        width = MAX(width, cell_width);
    }
    column->natural_width = column->width = width;
}

/* Appends `column` to `layout` unless all its cells are empty. */
static void add_column(TableLayout *layout, const ReportColumn *column, const Rows *rows)
{
    g_autoptr(GPtrArray) cells = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(cells, display_text_sanitise(column->heading));
    g_autoptr(GString) cell = g_string_new(nullptr);
    bool has_content = false;
    for (size_t i = 0; i < rows->len; i++) {
        append_cell(g_string_truncate(cell, 0), rows_get_row(rows, i), column);
        g_ptr_array_add(cells, display_text_sanitise(cell->str));
        has_content |= cell->len > 0;
    }
    if (!has_content)
        return;
    ColumnLayout *added = &layout->columns[layout->column_count++];
    *added = (ColumnLayout){
        .cells = g_steal_pointer(&cells), .heading_prefix = "", .is_numeric = column->style != CELL_TEXT};
    if (column->style == CELL_MARKED_MEAN_SD)
        format_marked_scores(added, column->key, rows);
    measure_column(added);
}

TableLayout *table_layout_new(const ReportTable *table)
{
    TableLayout *layout = g_new(TableLayout, 1);
    *layout = (TableLayout){.columns = g_new(ColumnLayout, table->columns->len),
                            .row_count = table->rows->len + 1,
                            .separator_row_index = table->separator_row_index ? table->separator_row_index + 1 : 0};
    for (size_t i = 0; i < table->columns->len; i++) {
        const ReportColumn *column = &g_array_index(table->columns, ReportColumn, i);
        if (column->heading)
            add_column(layout, column, table->rows);
    }
    return layout;
}

void table_layout_free(TableLayout *layout)
{
    if (!layout)
        return;
    for (size_t i = 0; i < layout->column_count; i++) {
        g_ptr_array_unref(layout->columns[i].cells);
        g_clear_pointer(&layout->columns[i].scores, g_array_unref);
    }
    g_free(layout->columns);
    g_free(layout);
}

static size_t get_min_width(const ColumnLayout *column)
{
    if (column->is_numeric)
        return column->natural_width;
    size_t max_word_width = 1;
    for (size_t i = 0; i < column->cells->len; i++) {
        for (const char *word = column->cells->pdata[i]; *word; word = display_text_find_word_end(word)) {
            size_t word_width = display_text_get_width(word + strspn(word, " "), display_text_find_word_end(word));
            max_word_width = MAX(max_word_width, word_width);
        }
    }
    return max_word_width;
}

size_t table_layout_get_width(const TableLayout *layout)
{
    size_t total_width = 0;
    for (size_t i = 0; i < layout->column_count; i++)
        total_width += layout->columns[i].width + (i ? COLUMN_GAP_WIDTH : 0);
    return total_width;
}

static void narrow_text_columns(TableLayout *layout, size_t max_width)
{
    size_t total_width = table_layout_get_width(layout);
    if (total_width <= max_width)
        return;
    g_autofree size_t *min_widths = g_new(size_t, layout->column_count);
    for (size_t i = 0; i < layout->column_count; i++)
        min_widths[i] = get_min_width(&layout->columns[i]);
    for (; total_width > max_width; total_width--) {
        ColumnLayout *widest = nullptr;
        for (size_t i = 0; i < layout->column_count; i++) {
            ColumnLayout *column = &layout->columns[i];
            if (column->width > min_widths[i] && (!widest || column->width > widest->width))
                widest = column;
        }
        if (!widest)
            return;
        widest->width--;
    }
}

/* Breaks the heading of `column` after the separator that is nearest to its middle, as in "Expansion.Conjunction". */
static void break_heading(ColumnLayout *column)
{
    char *heading = column->cells->pdata[0], *middle = heading + strlen(heading) / 2, *best = nullptr;
    for (char *separator = heading; (separator = strpbrk(separator, "./: ")) && separator[1]; separator++)
        if ((*separator != '.' || !g_ascii_isdigit(separator[1])) &&
            (!best || ABS(separator - middle) < ABS(best - middle)))
            best = separator;
    if (!best)
        return;
    column->heading_prefix = string_intern_printf("%.*s", (int)(best - heading) + (*best != ' '), heading);
    column->cells->pdata[0] = g_strchug(g_strdup(best + 1));
    g_free(heading);
    measure_column(column);
}

/* Returns a layout that shares the first `key_count` columns of `layout`, and those from `start` to before `end`. */
static TableLayout *create_panel(const TableLayout *layout, size_t key_count, size_t start, size_t end)
{
    TableLayout *panel = g_memdup2(layout, sizeof *layout);
    panel->columns = g_new(ColumnLayout, layout->column_count);
    panel->column_count = 0;
    panel->key_count = key_count;
    for (size_t i = 0; i < end; i++) {
        if (i >= key_count && i < start)
            continue;
        ColumnLayout column = panel->columns[panel->column_count++] = layout->columns[i];
        g_ptr_array_ref(column.cells);
        if (column.scores)
            g_array_ref(column.scores);
        panel->has_heading_prefix |= *column.heading_prefix != '\0';
    }
    return panel;
}

bool table_layout_is_row_empty(const TableLayout *layout, size_t row_index)
{
    for (size_t i = layout->key_count; i < layout->column_count; i++)
        if (*table_layout_get_cell(layout, row_index, i))
            return false;
    return layout->key_count < layout->column_count;
}

GPtrArray *table_layout_create_panels(const ReportTable *table, size_t max_width)
{
    g_autoptr(TableLayout) layout = table_layout_new(table);
    size_t key_count = layout->column_count;
    if (table->is_matrix && table_layout_get_width(layout) > max_width) {
        while (key_count && layout->columns[key_count - 1].is_numeric)
            break_heading(&layout->columns[--key_count]);
        narrow_text_columns(&(TableLayout){.columns = layout->columns, .column_count = key_count}, max_width * 2 / 5);
    }
    /* The fewest panels, with nearly equal numbers of columns, that all fit. */
    size_t value_count = layout->column_count - key_count;
    GPtrArray *panels = g_ptr_array_new_with_free_func((GDestroyNotify)table_layout_free);
    for (size_t panel_count = 1;; panel_count++) {
        g_ptr_array_set_size(panels, 0);
        for (size_t i = 0; i < panel_count; i++) {
            g_autoptr(TableLayout) panel = create_panel(layout, key_count, key_count + value_count * i / panel_count,
                                                        key_count + value_count * (i + 1) / panel_count);
            if (panel_count < value_count && table_layout_get_width(panel) > max_width)
                break;
            narrow_text_columns(panel, max_width);
            g_ptr_array_add(panels, g_steal_pointer(&panel));
        }
        if (panels->len == panel_count)
            return panels;
    }
}
