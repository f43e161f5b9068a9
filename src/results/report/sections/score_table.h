/* Columns and rows that the tables of scores share. A "score row" is a row of summary/systems, summary/baselines or
   summary/dimensions. */
#pragma once

#include "results/report/sections/report_context.h"

/* Returns "10 seeds", or "seeds" if the systems have different numbers. Interned. */
const char *score_table_format_seed_count(const ReportContext *context);
/* Returns the name for people of the stored `baseline_name`. */
const char *score_table_get_baseline_title(const char *baseline_name);

/* Adds the column "system", which shows the name that score_table_add_row sets. */
void score_table_add_system_column(ReportTable *table);
/* Adds the columns "test_set" and "system". The first is hidden unless `rows` has several test sets. */
void score_table_add_identifying_columns(ReportTable *table, const ReportContext *context, const Rows *rows);
/* Appends a copy of `score_row`, with the fields of the system column and of the CELL_MEAN_SD columns "f1" and
 * "accuracy". Returns it. */
Row *score_table_add_row(ReportTable *table, const Row *score_row);
/* Appends a row with only those fields of `score_row` that identify it. Returns it. */
Row *score_table_add_identifying_row(ReportTable *table, const Row *score_row);
/* Returns the key of the column of the test set `name`, which is a user's text and must not equal another field. */
const char *score_table_get_column_key(const char *name);
/* Sets the fields of the CELL_MEAN_SD column `key` in `row` from the score `score_key` of `score_row`. */
void score_table_set_score_fields(Row *row, const char *key, const Row *score_row, const char *score_key);

/* Adds one score column for each test set or, if there are too many for a page, one relation column and one score
 * column. */
void score_table_add_score_columns(ReportTable *table, const ReportContext *context);
/* Fills those columns from `groups`, an array of Rows. Each has the score rows of one system, one for each test set. */
void score_table_add_score_rows(ReportTable *table, const ReportContext *context, const GPtrArray *groups);
