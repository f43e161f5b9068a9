/* The rows of the table `cells` of the topic `pair`: the elements of one pair's attention matrices, by decreasing
   weight. There can be millions, so each row is computed on request. */
#pragma once

#include "core/base/row.h"
#include "models/english/framenet/framenet.h"

typedef struct AttentionCells AttentionCells;

/* `frames` are those of the two arguments. Borrows them and `framenet`. Each matrix gives `rows_per_matrix` rows, which
   is from 1 to its size. The caller frees the result. */
AttentionCells *attention_cells_new(const FrameNet *framenet, const uint32_t *const frames[2],
                                    const size_t frame_counts[2], size_t rows_per_matrix);
void attention_cells_free(AttentionCells *cells);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(AttentionCells, attention_cells_free)

/* Adds the rows of `relation`, from the sums of its weights over `job_count` jobs, in row-major order. Takes
   ownership of `weight_sums`. */
void attention_cells_add_matrix(AttentionCells *cells, const char *relation, double *weight_sums, size_t job_count);
size_t attention_cells_get_row_count(const AttentionCells *cells);
/* For RowGenerator.fill_row: `context` is the AttentionCells. */
void attention_cells_fill_row(void *context, size_t row_index, Row *row);
