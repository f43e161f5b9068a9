#include "models/english/model/transe.h"

#include <math.h>
#include <string.h>

#include "core/base/random.h"
#include "math/kernels/kernels.h"

constexpr size_t BATCH_SIZE = 128;
constexpr float LEARNING_RATE = 0.01f;
constexpr float HINGE_MARGIN = 1;

TranseGraph transe_get_graph(const FrameNet *framenet)
{
    return (TranseGraph){.triples = framenet->triples,
                         .triple_count = framenet->graph_triple_count,
                         .frame_count = vocabulary_get_size(framenet->frames),
                         .relation_count = FRAMENET_GRAPH_RELATION_COUNT};
}

float transe_compute_distance(Matrix frame_vectors, Matrix relation_vectors, FrameTriple triple, float *signs)
{
    return kernels.translation_distance(signs, matrix_get_row(frame_vectors, triple.parent),
                                        matrix_get_row(relation_vectors, triple.relation),
                                        matrix_get_row(frame_vectors, triple.child), frame_vectors.stride);
}

/* Adds `scale` times the gradient of the distance of `triple` to its three vectors. */
static void update_triple(Matrix frame_vectors, Matrix relation_vectors, FrameTriple triple, const float *signs,
                          float scale, bool *is_updated)
{
    size_t stride = frame_vectors.stride;
    kernels.add_scaled(matrix_get_row(frame_vectors, triple.parent), signs, scale, stride);
    kernels.add_scaled(matrix_get_row(relation_vectors, triple.relation), signs, scale, stride);
    kernels.add_scaled(matrix_get_row(frame_vectors, triple.child), signs, -scale, stride);
    is_updated[triple.parent] = is_updated[triple.child] = true;
}

double transe_train_batch(Matrix frame_vectors, Matrix relation_vectors, const FrameTriple *positives,
                          const FrameTriple *negatives, size_t batch_size, float learning_rate, float *workspace,
                          bool *is_updated)
{
    g_assert(batch_size <= BATCH_SIZE);
    size_t violation_indices[BATCH_SIZE] = {}, violation_count = 0, stride = frame_vectors.stride;
    double loss = 0;
    /* All gradients are computed before any update. Those of a triple with zero loss are overwritten by the next. */
    for (size_t i = 0; i < batch_size; i++) {
        float *signs = workspace + 2 * violation_count * stride;
        float hinge = HINGE_MARGIN + transe_compute_distance(frame_vectors, relation_vectors, positives[i], signs) -
                      transe_compute_distance(frame_vectors, relation_vectors, negatives[i], signs + stride);
        violation_indices[violation_count] = i;
        violation_count += hinge > 0;
        loss += MAX(hinge, 0);
    }
    for (size_t v = 0; v < violation_count; v++) {
        const float *signs = workspace + 2 * v * stride;
        size_t i = violation_indices[v];
        update_triple(frame_vectors, relation_vectors, positives[i], signs, -learning_rate, is_updated);
        update_triple(frame_vectors, relation_vectors, negatives[i], signs + stride, learning_rate, is_updated);
    }
    return loss;
}

static void normalise_row(Matrix matrix, size_t row_index)
{
    float *row = matrix_get_row(matrix, row_index);
    float norm = sqrtf(kernels.dot(row, row, matrix.stride));
    if (norm > 0)
        kernels.add_scaled(row, row, 1 / norm - 1, matrix.stride);
}

/* Normalises the rows for which `is_updated` is set, and clears it. memchr skips the other rows quickly. */
static void normalise_updated_rows(Matrix matrix, bool *is_updated)
{
    bool *end = is_updated + matrix.row_count;
    for (bool *flag = is_updated; (flag = memchr(flag, true, (size_t)(end - flag))); *flag = false)
        normalise_row(matrix, (size_t)(flag - is_updated));
}

static Matrix draw_unit_vectors(size_t row_count, size_t dim, Random random)
{
    Matrix matrix = matrix_new_padded(row_count, dim);
    for (size_t i = 0; i < row_count; i++) {
        random_fill_uniform(&random, matrix_get_row(matrix, i), dim, 6 / sqrtf((float)dim));
        normalise_row(matrix, i);
    }
    return matrix;
}

/* Replaces the parent or the child of `triple` by a random frame. */
static void corrupt_triple(FrameTriple *triple, size_t frame_count, Random *random)
{
    uint32_t draw = random_draw_index(random, (uint32_t)(2 * frame_count));
    /* Indexing avoids an unpredictable branch. */
    uint32_t *endpoints[] = {&triple->parent, &triple->child};
    *endpoints[draw % 2] = draw / 2;
}

void transe_train_embeddings(TranseGraph graph, size_t epoch_count, uint64_t seed, Matrix frame_vectors,
                             Matrix relation_vectors)
{
    g_assert(graph.frame_count > 0);
    size_t dim = frame_vectors.column_count;
    Matrix frames = draw_unit_vectors(graph.frame_count, dim, random_create_stream(seed, "transe frames"));
    Matrix relations = draw_unit_vectors(graph.relation_count, dim, random_create_stream(seed, "transe relations"));
    Random random = random_create_stream(seed, "transe sampling");
    g_autofree float *workspace = floats_new(2 * BATCH_SIZE * frames.stride);
    g_autofree bool *is_updated = g_new0(bool, graph.frame_count);
    g_autofree uint32_t *order = g_new(uint32_t, graph.triple_count);
    for (uint32_t i = 0; i < graph.triple_count; i++)
        order[i] = i;
    for (size_t epoch = 0; epoch < epoch_count; epoch++) {
        random_sample_items(&random, order, graph.triple_count, graph.triple_count);
        for (size_t start = 0; start < graph.triple_count; start += BATCH_SIZE) {
            FrameTriple positives[BATCH_SIZE], negatives[BATCH_SIZE];
            size_t batch_size = MIN(BATCH_SIZE, graph.triple_count - start);
            for (size_t i = 0; i < batch_size; i++) {
                negatives[i] = positives[i] = graph.triples[order[start + i]];
                corrupt_triple(&negatives[i], graph.frame_count, &random);
            }
            transe_train_batch(frames, relations, positives, negatives, batch_size, LEARNING_RATE, workspace,
                               is_updated);
            normalise_updated_rows(frames, is_updated);
        }
    }
    matrix_copy_values(frame_vectors, frames);
    matrix_copy_values(relation_vectors, relations);
    g_free(frames.data);
    g_free(relations.data);
}
