#include "workflows/explain/attention_cells.h"

#include <stdlib.h>

#include "core/base/string_util.h"

typedef struct RankedMatrix {
    const char *relation;
    double *weight_sums;
    size_t job_count;
    uint32_t *cell_indices; /* (rows_per_matrix), by decreasing weight */
} RankedMatrix;

struct AttentionCells {
    const FrameNet *framenet;
    const uint32_t *frames[2];
    size_t frame_counts[2], rows_per_matrix;
    GArray *matrices;  /* RankedMatrix */
    GHashTable *links; /* get_link_key to interned text; see index_links */
};

static void *get_link_key(const FrameNet *framenet, uint32_t first_frame, uint32_t second_frame)
{
    return GSIZE_TO_POINTER(first_frame * (vocabulary_get_size(framenet->frames) + 1) + second_frame);
}

static void append_link(GHashTable *links, void *key, const char *relation, const char *suffix)
{
    const char *earlier = g_hash_table_lookup(links, key);
    g_hash_table_insert(
        links, key,
        (void *)string_intern_printf("%s%s%s%s", earlier ? earlier : "", earlier ? ", " : "", relation, suffix));
}

/* Lists the relations that link each two frames: "Precedes" if the first is the parent, and "Precedes (reversed)" if
   the second is. */
static GHashTable *index_links(const FrameNet *framenet)
{
    GHashTable *links = g_hash_table_new(nullptr, nullptr);
    for (size_t i = 0; i < framenet->triple_count; i++) {
        FrameTriple triple = framenet->triples[i];
        const char *relation = vocabulary_get_words(framenet->relations)[triple.relation];
        append_link(links, get_link_key(framenet, triple.parent, triple.child), relation, "");
        if (triple.parent != triple.child)
            append_link(links, get_link_key(framenet, triple.child, triple.parent), relation, " (reversed)");
    }
    return links;
}

static void clear_matrix(void *data)
{
    RankedMatrix *matrix = data;
    g_free(matrix->weight_sums);
    g_free(matrix->cell_indices);
}

AttentionCells *attention_cells_new(const FrameNet *framenet, const uint32_t *const frames[2],
                                    const size_t frame_counts[2], size_t rows_per_matrix)
{
    AttentionCells *cells = g_new(AttentionCells, 1);
    *cells = (AttentionCells){.framenet = framenet,
                              .frames = {frames[0], frames[1]},
                              .frame_counts = {frame_counts[0], frame_counts[1]},
                              .rows_per_matrix = rows_per_matrix,
                              .matrices = g_array_new(false, false, sizeof(RankedMatrix)),
                              .links = index_links(framenet)};
    g_array_set_clear_func(cells->matrices, clear_matrix);
    return cells;
}

void attention_cells_free(AttentionCells *cells)
{
    if (!cells)
        return;
    g_array_unref(cells->matrices);
    g_hash_table_unref(cells->links);
    g_free(cells);
}

/* Compares two cell indices. Equal weights are in index order. */
static int compare_by_decreasing_weight(const void *left, const void *right, void *context)
{
    const double *weights = context;
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    int order = (weights[a] < weights[b]) - (weights[a] > weights[b]);
    return order ? order : (a > b) - (a < b);
}

/* Returns the indices of the `top_count` highest of `weights`, in order. The caller frees them with g_free. */
static uint32_t *rank_cells(double *weights, size_t cell_count, size_t top_count)
{
    /* Whenever the candidates fill twice `top_count`, the better half is kept, and its minimum filters the rest. */
    size_t capacity = MIN(2 * top_count, cell_count), candidate_count = 0;
    uint32_t *candidates = g_new(uint32_t, capacity);
    bool has_minimum = false;
    for (uint32_t i = 0; i < cell_count; i++) {
        if (candidate_count == capacity) {
            qsort_r(candidates, candidate_count, sizeof *candidates, compare_by_decreasing_weight, weights);
            candidate_count = top_count;
            has_minimum = true;
        }
        if (!has_minimum || weights[i] > weights[candidates[top_count - 1]])
            candidates[candidate_count++] = i;
    }
    qsort_r(candidates, candidate_count, sizeof *candidates, compare_by_decreasing_weight, weights);
    return candidates;
}

void attention_cells_add_matrix(AttentionCells *cells, const char *relation, double *weight_sums, size_t job_count)
{
    size_t cell_count = cells->frame_counts[0] * cells->frame_counts[1];
    RankedMatrix matrix = {string_intern(relation), weight_sums, job_count,
                           rank_cells(weight_sums, cell_count, cells->rows_per_matrix)};
    g_array_append_val(cells->matrices, matrix);
}

size_t attention_cells_get_row_count(const AttentionCells *cells)
{
    return cells->matrices->len * cells->rows_per_matrix;
}

/* The index after the last frame is the placeholder for an argument without frames. */
static const char *get_frame_name(const FrameNet *framenet, uint32_t frame_index)
{
    return frame_index < vocabulary_get_size(framenet->frames) ? vocabulary_get_words(framenet->frames)[frame_index]
                                                               : "(none)";
}

void attention_cells_fill_row(void *context, size_t row_index, Row *row)
{
    const AttentionCells *cells = context;
    const RankedMatrix *matrix = &g_array_index(cells->matrices, RankedMatrix, row_index / cells->rows_per_matrix);
    size_t cell_index = matrix->cell_indices[row_index % cells->rows_per_matrix];
    size_t first_index = cell_index / cells->frame_counts[1], second_index = cell_index % cells->frame_counts[1];
    uint32_t first_frame = cells->frames[0][first_index], second_frame = cells->frames[1][second_index];
    const char *links = g_hash_table_lookup(cells->links, get_link_key(cells->framenet, first_frame, second_frame));
    row_set_string(row, "relation", matrix->relation);
    row_set_integer(row, "place1", (int64_t)first_index + 1);
    row_set_string(row, "frame1", get_frame_name(cells->framenet, first_frame));
    row_set_integer(row, "place2", (int64_t)second_index + 1);
    row_set_string(row, "frame2", get_frame_name(cells->framenet, second_frame));
    row_set_double(row, "weight", matrix->weight_sums[cell_index] / (double)matrix->job_count);
    row_set_string(row, "links", links ? links : "");
}
