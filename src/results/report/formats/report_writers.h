/* One writer for each output format. Each appends `report`, which has no empty block, to `output`. To add a format,
   write such a function and list it in report_writers.c. */
#pragma once

#include "results/report/report.h"

/* Plain text for a terminal, 100 columns wide. */
void text_write_report(const Report *report, GString *output);
/* Markdown with pipe tables, as GitHub and Pandoc read it. */
void markdown_write_report(const Report *report, GString *output);
/* LaTeX with booktabs. The same file compiles on its own and can be included in a paper with \input. An excerpt
   is only the block, as it would be typed into a two-column paper. */
void latex_write_report(const Report *report, GString *output);
/* One self-contained HTML document, whose <main> has a <section> for each block, with the block's key as its id. */
void html_write_report(const Report *report, GString *output);
/* One CSV table with the columns of all blocks; the first column is the block's key. */
void csv_write_report(const Report *report, GString *output);
/* One JSON object with the title, and an array of objects or strings for each block. */
void json_write_report(const Report *report, GString *output);
