/* A table's formatted cells and column widths, which the writers of the formats for people share. */
#pragma once

#include "results/report/report.h"

/* Between adjacent columns. Every width in this file is in terminal columns. */
constexpr size_t COLUMN_GAP_WIDTH = 2;

/* The parts of a CELL_MARKED_MEAN_SD cell, which each format styles. The strings are interned, and may be empty. */
typedef struct MarkedScore {
    const char *mean, *standard_deviation, *marks;
    bool is_best;
} MarkedScore;

typedef struct ColumnLayout {
    GPtrArray *cells; /* sanitised strings; the first is the heading */
    GArray *scores;   /* MarkedScore for each element of `cells`; nullptr unless the style is CELL_MARKED_MEAN_SD */
    const char *heading_prefix; /* the first line of a heading that has two; interned, or "" */
    bool is_numeric;
    size_t natural_width; /* of the widest cell */
    size_t width;         /* less than natural_width if table_layout_fit_width wraps the column */
} ColumnLayout;

typedef struct TableLayout {
    ColumnLayout *columns;
    size_t column_count;
    size_t key_count;           /* in a panel: the leading columns that every panel has */
    size_t row_count;           /* including the headings, which are row 0 */
    size_t separator_row_index; /* a horizontal rule precedes this row; 0 for none */
    bool has_heading_prefix;    /* in some column */
} TableLayout;

/* Formats the columns of `table` that have a heading and a non-empty cell. The caller frees the result. */
TableLayout *table_layout_new(const ReportTable *table);
/* Frees `layout`. Accepts nullptr. */
void table_layout_free(TableLayout *layout);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TableLayout, table_layout_free)

/* Returns the width of `layout`, including the gaps between its columns. */
size_t table_layout_get_width(const TableLayout *layout);
/* Returns a new array of TableLayout: `table` on a page of `max_width`. Only a matrix can need more than one. The
   widest text columns are narrowed to fit, but none below the width of its widest word. */
GPtrArray *table_layout_create_panels(const ReportTable *table, size_t max_width);

/* Returns whether the row at `row_index` of the panel `layout` has all its values in other panels. */
bool table_layout_is_row_empty(const TableLayout *layout, size_t row_index);

/* Returns the MarkedScore at `row_index` and `column_index`, or nullptr if that cell is plain text. */
static inline const MarkedScore *table_layout_find_score(const TableLayout *layout, size_t row_index,
                                                         size_t column_index)
{
    const GArray *scores = layout->columns[column_index].scores;
    return scores && row_index ? &g_array_index(scores, MarkedScore, row_index) : nullptr;
}

/* Returns the text at `row_index` and `column_index`. */
static inline const char *table_layout_get_cell(const TableLayout *layout, size_t row_index, size_t column_index)
{
    return layout->columns[column_index].cells->pdata[row_index];
}
