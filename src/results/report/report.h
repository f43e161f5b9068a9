/* The document model behind every output format: a title and a sequence of blocks, each a table or a list of
   paragraphs. All strings are plain text; each format escapes them. */
#pragma once

#include <stdio.h>

#include "core/base/error.h"
#include "core/base/row.h"

/* How a column's values are formatted. KEY is the column's key. */
typedef enum CellStyle : uint8_t {
    CELL_TEXT,
    CELL_NUMBER,         /* the shortest representation that reads back exactly */
    CELL_ONE_DECIMAL,    /* 12.3 */
    CELL_THREE_DECIMALS, /* 0.123 */
    CELL_P_VALUE,        /* 0.123, or <0.001 */
    /* The remaining styles read fractions and write percentages, in CSV and JSON too. */
    CELL_PERCENT,        /* 12.3 */
    CELL_SIGNED_PERCENT, /* +12.3 */
    CELL_MEAN_SD,        /* 12.3 ± 0.4 from the fields KEY and KEY_sd; starred if the string KEY_missing is not empty */
    CELL_MARKED_MEAN_SD, /* the same, in bold if KEY_best is 1, and marked if KEY_verdict is "better" (†) or "worse" (‡)
                          */
    CELL_INTERVAL,       /* [1.2, 3.4] from the fields KEYlow and KEYhigh */
    CELL_SIGNED_INTERVAL, /* [-1.2, +3.4], from the same fields */
} CellStyle;

/* All strings are interned. */
typedef struct ReportColumn {
    const char *key;         /* the field of each row, and the column's name in CSV and JSON */
    const char *heading;     /* nullptr for a column that only CSV and JSON contain */
    const char *display_key; /* if a row has this field, formats for people show it instead; may be nullptr */
    CellStyle style;
} ReportColumn;

/* Computes the rows of a table on demand, so that they need not all be in memory. */
typedef struct RowGenerator {
    size_t row_count;
    void *context;
    /* Sets every field of row `row_index` in `row`, which may contain an earlier row. */
    void (*fill_row)(void *context, size_t row_index, Row *row);
    GDestroyNotify free_context; /* called by report_free */
} RowGenerator;

/* NaN is shown as a dash, and a missing field as an empty cell. The formats for people omit a column whose cells are
   all empty. */
typedef struct ReportTable {
    GArray *columns; /* of ReportColumn */
    Rows *rows;
    RowGenerator generator; /* optional: more rows, after `rows`; only CSV and JSON contain them */
    /* Its leading text columns identify the rows, and all others are numeric. If it is too wide for a page, it is split
       into panels that repeat the former. */
    bool is_matrix;
    size_t separator_row_index; /* a horizontal rule precedes this row; 0 for none */
} ReportTable;

typedef struct ReportParagraphs {
    GPtrArray *texts; /* of owned strings */
} ReportParagraphs;

typedef enum ReportBlockKind : uint8_t { REPORT_BLOCK_PARAGRAPHS, REPORT_BLOCK_TABLE } ReportBlockKind;

/* Every format omits a block that has no rows or paragraphs. */
typedef struct ReportBlock {
    ReportBlockKind kind;
    const char *key; /* the block's name in CSV and JSON; interned */
    char *caption;   /* of a table, or the heading of paragraphs */
    union {
        ReportParagraphs paragraphs;
        ReportTable table;
    };
} ReportBlock;

typedef struct Report {
    char *title;
    GPtrArray *blocks; /* of owned ReportBlock */
    FILE *stream; /* optional: report_render may write the start of a long output to it, and omit that from `output` */
    bool is_excerpt; /* it is one block for inclusion in another document, so the title is not a heading */
} Report;

/* Creates an empty report whose title is the printf format `title`. The caller frees it. */
[[gnu::format(printf, 1, 2)]] Report *report_new(const char *title, ...);
/* Frees `report` and its blocks. Accepts nullptr. */
void report_free(Report *report);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Report, report_free)

/* Appends an empty table named `key`; `caption` is a printf format. The result is valid until `report` is freed. */
[[gnu::format(printf, 3, 4)]] ReportTable *report_add_table(Report *report, const char *key, const char *caption, ...);
/* Appends a column (see ReportColumn) and returns it. The result is valid until the next column is added. */
ReportColumn *report_table_add_column(ReportTable *table, const char *key, const char *heading, CellStyle style);
/* Appends a copy of `row`, or an empty row if it is nullptr. Returns the new row, which `table` owns. */
Row *report_table_add_row(ReportTable *table, const Row *row);

/* Appends an empty list of paragraphs named `key`; `heading` is a printf format. The result is valid until `report` is
   freed. */
[[gnu::format(printf, 3, 4)]] ReportParagraphs *report_add_paragraphs(Report *report, const char *key,
                                                                      const char *heading, ...);
/* Appends one paragraph, from the printf format `text`. */
[[gnu::format(printf, 2, 3)]] void report_paragraphs_add_text(ReportParagraphs *paragraphs, const char *text, ...);

/* Makes `report` an excerpt that has only the block `key`. Returns STATUS_BAD_INPUT if that is absent or empty. */
[[nodiscard]] Status report_keep_block(Report *report, const char *key, Error *err);
/* Returns whether `block` has no rows or paragraphs. */
bool report_block_is_empty(const ReportBlock *block);

/* Returns whether `format_name` is that of CSV or JSON, which programs read. */
bool report_format_is_for_programs(const char *format_name);
/* Appends `report` to `output`. `format_name` is text, markdown, latex, html, csv or json, in any letter case; nullptr
   means text. Any other name is an input error. */
[[nodiscard]] Status report_render(const Report *report, const char *format_name, GString *output, Error *err);
