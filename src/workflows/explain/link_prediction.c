#include "workflows/explain/link_prediction.h"

#include <string.h>

#include "core/base/random.h"

typedef struct LinkPredictor {
    TranseGraph graph;
    Matrix frame_vectors, relation_vectors; /* with padded rows */
    float *signs;                           /* workspace of transe_compute_distance */
    bool *is_filtered;                      /* (frame count) */
} LinkPredictor;

/* `end_index` is 0 for the parent and 1 for the child. */
static uint32_t *get_end_frame(FrameTriple *triple, size_t end_index)
{
    return end_index ? &triple->child : &triple->parent;
}

static float compute_distance(const LinkPredictor *predictor, FrameTriple triple)
{
    return transe_compute_distance(predictor->frame_vectors, predictor->relation_vectors, triple, predictor->signs);
}

static FilteredRank rank_frame(const LinkPredictor *predictor, FrameTriple triple, size_t end_index)
{
    memset(predictor->is_filtered, false, predictor->graph.frame_count);
    for (size_t i = 0; i < predictor->graph.triple_count; i++) {
        FrameTriple other = predictor->graph.triples[i];
        if (other.relation == triple.relation &&
            *get_end_frame(&other, !end_index) == *get_end_frame(&triple, !end_index))
            predictor->is_filtered[*get_end_frame(&other, end_index)] = true;
    }
    float true_distance = compute_distance(predictor, triple);
    FilteredRank result = {.rank = 1, .candidate_count = 1};
    for (uint32_t frame_index = 0; frame_index < predictor->graph.frame_count; frame_index++) {
        if (predictor->is_filtered[frame_index])
            continue;
        *get_end_frame(&triple, end_index) = frame_index;
        float distance = compute_distance(predictor, triple);
        result.rank += distance < true_distance ? 1 : distance == true_distance ? 0.5 : 0;
        result.candidate_count++;
    }
    return result;
}

static void rank_both_frames(const LinkPredictor *predictor, FrameTriple triple, FilteredRank ranks[static 2])
{
    for (size_t end_index = 0; end_index < 2; end_index++)
        ranks[end_index] = rank_frame(predictor, triple, end_index);
}

/* The triple order[i] is held out in fold i % LINK_PREDICTION_FOLD_COUNT, and its `trained` ranks are from the next
   fold. */
static void evaluate_fold(const LinkPredictor *predictor, const uint32_t *order, size_t fold_index, size_t epoch_count,
                          TripleRanks *ranks)
{
    TranseGraph graph = predictor->graph;
    g_autofree FrameTriple *training_triples = g_new(FrameTriple, graph.triple_count);
    g_autofree bool *is_seen = g_new0(bool, graph.frame_count);
    TranseGraph training_graph = {training_triples, 0, graph.frame_count, graph.relation_count};
    for (size_t i = 0; i < graph.triple_count; i++) {
        FrameTriple triple = graph.triples[order[i]];
        if (i % LINK_PREDICTION_FOLD_COUNT != fold_index) {
            training_triples[training_graph.triple_count++] = triple;
            is_seen[triple.parent] = is_seen[triple.child] = true;
        }
    }
    transe_train_embeddings(training_graph, epoch_count, fold_index + 1, predictor->frame_vectors,
                            predictor->relation_vectors);
    for (size_t i = 0; i < graph.triple_count; i++) {
        FrameTriple triple = graph.triples[order[i]];
        TripleRanks *triple_ranks = &ranks[order[i]];
        if (i % LINK_PREDICTION_FOLD_COUNT == fold_index) {
            rank_both_frames(predictor, triple, triple_ranks->held_out);
            triple_ranks->has_seen_frames = is_seen[triple.parent] && is_seen[triple.child];
        } else if ((i + 1) % LINK_PREDICTION_FOLD_COUNT == fold_index) {
            rank_both_frames(predictor, triple, triple_ranks->trained);
        }
    }
}

TripleRanks *link_prediction_rank_triples(TranseGraph graph, size_t dim, size_t epoch_count)
{
    g_autofree uint32_t *order = g_new(uint32_t, graph.triple_count);
    for (uint32_t i = 0; i < graph.triple_count; i++)
        order[i] = i;
    Random random = random_create_stream(0, "held-out triples");
    random_sample_items(&random, order, graph.triple_count, graph.triple_count);
    LinkPredictor predictor = {.graph = graph,
                               .frame_vectors = matrix_new_padded(graph.frame_count, dim),
                               .relation_vectors = matrix_new_padded(graph.relation_count, dim),
                               .signs = floats_new(floats_get_padded_count(dim)),
                               .is_filtered = g_new(bool, graph.frame_count)};
    TripleRanks *ranks = g_new0(TripleRanks, graph.triple_count);
    for (size_t fold_index = 0; fold_index < LINK_PREDICTION_FOLD_COUNT; fold_index++)
        evaluate_fold(&predictor, order, fold_index, epoch_count, ranks);
    g_free(predictor.frame_vectors.data);
    g_free(predictor.relation_vectors.data);
    g_free(predictor.signs);
    g_free(predictor.is_filtered);
    return ranks;
}
