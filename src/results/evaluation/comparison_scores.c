#include "results/evaluation/comparison_scores.h"

#include "math/stats/pooled.h"
#include "math/stats/sample.h"

/* What one ComparisonScores is computed from. */
typedef struct ScoreSource {
    const Comparison *const *comparisons; /* (corpus_count) */
    size_t corpus_count;
    Slice slice; /* is_member is nullptr for the complete test sets */
} ScoreSource;

/* Returns system A (`side_index` 0) or B (1). The random baseline is derived from the prediction rates of A's runs. */
static const ModelSelection *get_side(const Comparison *comparison, size_t side_index)
{
    return side_index && comparison->b ? comparison->b : comparison->a;
}

/* Returns the runs of one side of `comparison` at `seeds`. The caller frees predicted_classes of the result. */
static Runs select_runs(const Comparison *comparison, size_t side_index, const SeedSet *seeds)
{
    const ModelSelection *selection = get_side(comparison, side_index);
    const uint8_t **predicted_classes = g_new(const uint8_t *, seeds->len);
    for (size_t i = 0; i < seeds->len; i++)
        predicted_classes[i] =
            selection->predicted_classes[seed_set_find_index(selection->seeds, seed_set_get_seed(seeds, i))];
    return (Runs){.test_set = &selection->system->group->test_set,
                  .predicted_classes = predicted_classes,
                  .run_count = seeds->len,
                  .scored_class = comparison->scored_class,
                  .is_random_baseline = side_index && !comparison->b};
}

/* Returns the seeds that one side finished on every corpus. The caller frees them. */
static SeedSet *find_side_seeds(ScoreSource source, size_t side_index)
{
    g_autofree const ModelSelection **selections = g_new(const ModelSelection *, source.corpus_count);
    for (size_t i = 0; i < source.corpus_count; i++)
        selections[i] = get_side(source.comparisons[i], side_index);
    return model_selections_find_common_seeds(selections, source.corpus_count);
}

static const char *format_unpaired_seeds(ScoreSource source, const SeedSet *common_seeds)
{
    g_autoptr(GArray) planned_seeds = seed_set_new();
    for (size_t i = 0; i < source.corpus_count; i++)
        for (size_t side_index = 0; side_index < 2; side_index++)
            seed_set_add_all(planned_seeds, get_side(source.comparisons[i], side_index)->planned_seeds);
    g_autoptr(GArray) unpaired_seeds = seed_set_compute_difference(planned_seeds, common_seeds);
    return seed_set_format_text(unpaired_seeds);
}

/* Returns the estimate for A at `a_seeds` and B at `b_seeds`, which is paired if they are the same object. Sets
   scores->seed_scores for those seeds, and `corpus_differences` (corpus_count) if there are several corpora. */
static TwoWayEstimate estimate_difference(ScoreSource source, const SeedSet *a_seeds, const SeedSet *b_seeds,
                                          ComparisonScores *scores, double *corpus_differences)
{
    g_autofree Runs *a = g_new(Runs, source.corpus_count), *b = g_new(Runs, source.corpus_count);
    for (size_t i = 0; i < source.corpus_count; i++) {
        a[i] = select_runs(source.comparisons[i], 0, a_seeds);
        b[i] = select_runs(source.comparisons[i], 1, b_seeds);
    }
    bool is_paired = a_seeds == b_seeds;
    double *a_scores = scores->seed_scores[0], *b_scores = scores->seed_scores[1];
    TwoWayEstimate estimate;
    if (source.corpus_count > 1)
        estimate =
            pooled_estimate_difference(a, b, source.corpus_count, is_paired, a_scores, b_scores, corpus_differences);
    else if (source.slice.is_member)
        estimate = slice_estimate_difference(*a, *b, source.slice, is_paired, a_scores, b_scores);
    else
        estimate = two_way_estimate_difference(*a, *b, is_paired, a_scores, b_scores);
    for (size_t i = 0; i < source.corpus_count; i++) {
        g_free((void *)a[i].predicted_classes);
        g_free((void *)b[i].predicted_classes);
    }
    return estimate;
}

static ComparisonScores *compute_scores(ScoreSource source, ComparisonFamily family)
{
    g_assert(source.corpus_count > 0);
    const Comparison *comparison = source.comparisons[0];
    g_autoptr(GArray) a_seeds = find_side_seeds(source, 0), b_seeds = find_side_seeds(source, 1);
    g_autoptr(GArray) common_seeds = seed_set_compute_intersection(a_seeds, b_seeds);
    ComparisonScores *scores = g_new(ComparisonScores, 1);
    *scores = (ComparisonScores){
        .comparison = comparison,
        .family = family,
        .paired_a = select_runs(comparison, 0, common_seeds),
        .paired_b = select_runs(comparison, 1, common_seeds),
        .paired_differences = g_new(double, common_seeds->len),
        .seed_scores = {g_new(double, a_seeds->len), g_new(double, b_seeds->len)},
        .seed_counts = {a_seeds->len, b_seeds->len},
        .unpaired_seeds = format_unpaired_seeds(source, common_seeds),
        .untestable_reason = a_seeds->len && b_seeds->len ? nullptr
                             : family == FAMILY_POOLED    ? "one system has no seed that finished on every corpus"
                                                          : "one system has no finished seed",
        .corpus_differences = family == FAMILY_POOLED ? g_new(double, source.corpus_count) : nullptr,
        .corpus_count = source.corpus_count,
        .columns = row_new()};
    scores->two_way_estimate =
        estimate_difference(source, common_seeds, common_seeds, scores, scores->corpus_differences);
    for (size_t i = 0; i < common_seeds->len; i++)
        scores->paired_differences[i] = scores->seed_scores[0][i] - scores->seed_scores[1][i];
    for (size_t side_index = 0; side_index < 2; side_index++)
        scores->paired_means[side_index] = sample_compute_mean(scores->seed_scores[side_index], common_seeds->len);
    if (common_seeds->len < MAX(a_seeds->len, b_seeds->len)) {
        scores->is_two_way_unpaired = common_seeds->len < 2;
        g_autofree double *unused_differences = g_new(double, source.corpus_count);
        /* This also replaces the scores of the common seeds by those of all seeds. */
        TwoWayEstimate unpaired_estimate =
            estimate_difference(source, a_seeds, b_seeds, scores,
                                scores->is_two_way_unpaired ? scores->corpus_differences : unused_differences);
        if (scores->is_two_way_unpaired)
            scores->two_way_estimate = unpaired_estimate;
    }
    return scores;
}

ComparisonScores *comparison_scores_new(const Comparison *comparison)
{
    return compute_scores((ScoreSource){.comparisons = &comparison, .corpus_count = 1}, comparison->family);
}

ComparisonScores *comparison_scores_new_for_slice(const Comparison *comparison, Slice slice)
{
    return compute_scores((ScoreSource){&comparison, 1, slice}, slice.is_contrast ? FAMILY_CONTRASTS : FAMILY_SLICES);
}

ComparisonScores *comparison_scores_new_pooled(const Comparison *const *comparisons, size_t corpus_count)
{
    return compute_scores((ScoreSource){.comparisons = comparisons, .corpus_count = corpus_count}, FAMILY_POOLED);
}

void comparison_scores_free(ComparisonScores *scores)
{
    if (!scores)
        return;
    g_free((void *)scores->paired_a.predicted_classes);
    g_free((void *)scores->paired_b.predicted_classes);
    g_free(scores->paired_differences);
    g_free(scores->seed_scores[0]);
    g_free(scores->seed_scores[1]);
    g_free(scores->corpus_differences);
    row_free(scores->columns);
    g_free(scores);
}
