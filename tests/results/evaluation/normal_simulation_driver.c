/* Simulates differences that are a mean over documents of unequal size, with independent normal effects of the seed,
   the document and their interaction. The variance components are therefore known, unlike those of simulation_driver.c.

   Prints a row for each of FIXED_SEED_COUNTS, for `seed: auto`, and for stopping at the first significant element of
   FIXED_SEED_COUNTS, with the mean of each Column. */
#include <glib.h>
#include <stdio.h>

#include "core/base/error.h"
#include "math/stats/seed_rule.h"

constexpr size_t MAX_SEED_COUNT = 50;
constexpr size_t MAX_DOCUMENT_COUNT = 100;
constexpr double ALPHA = 0.05;
constexpr double EFFECT_IN_STANDARD_ERRORS = 2.8; /* a test with known variance has power 0.8 */
static const size_t FIXED_SEED_COUNTS[] = {3, 5, 10, 30, MAX_SEED_COUNT};
constexpr size_t AUTO_ROW = G_N_ELEMENTS(FIXED_SEED_COUNTS);
constexpr size_t FIRST_REJECTION_ROW = AUTO_ROW + 1;

typedef enum Column : uint8_t {
    COLUMN_LEVEL,
    COLUMN_POWER,
    COLUMN_SUM_OF_VARIANCES_LEVEL, /* with the variance u + v, which counts the interaction twice */
    COLUMN_SUM_OF_VARIANCES_POWER,
    COLUMN_SEED_COUNT,
    COLUMN_COUNT,
} Column;

/* Each variance is a contribution to the difference at one seed. */
typedef struct NormalDesign {
    size_t case_count, document_count;
    double seed_variance, document_variance, interaction_variance;
} NormalDesign;

typedef struct Study {
    double differences[MAX_SEED_COUNT];
    double leave_one_out[MAX_SEED_COUNT * MAX_DOCUMENT_COUNT]; /* (seeds, document_count) */
} Study;

static double draw_exponential(Random *random)
{
    return -log(1 - random_draw_uniform(random));
}

/* Box-Muller. */
static double draw_normal(Random *random, double variance)
{
    double radius = sqrt(2 * variance * draw_exponential(random));
    return radius * cos(2 * G_PI * random_draw_uniform(random));
}

/* The sizes of the documents are Dirichlet(3). */
static void draw_study(NormalDesign design, Random *random, Study *study)
{
    double sizes[MAX_DOCUMENT_COUNT] = {}, document_effects[MAX_DOCUMENT_COUNT], size_sum = 0;
    for (size_t k = 0; k < design.document_count; k++) {
        for (size_t i = 0; i < 3; i++)
            sizes[k] += draw_exponential(random);
        size_sum += sizes[k];
        document_effects[k] = draw_normal(random, design.document_variance);
    }
    for (size_t k = 0; k < design.document_count; k++)
        sizes[k] /= size_sum;
    for (size_t seed = 0; seed < MAX_SEED_COUNT; seed++) {
        double seed_effect = draw_normal(random, design.seed_variance), terms[MAX_DOCUMENT_COUNT], sum = 0;
        for (size_t k = 0; k < design.document_count; k++) {
            terms[k] = sqrt(sizes[k]) * (document_effects[k] + draw_normal(random, design.interaction_variance)) +
                       sizes[k] * seed_effect;
            sum += terms[k];
        }
        study->differences[seed] = sum;
        for (size_t k = 0; k < design.document_count; k++)
            study->leave_one_out[seed * design.document_count + k] = (sum - terms[k]) / (1 - sizes[k]);
    }
}

static TwoWayEstimate estimate_difference(NormalDesign design, const Study *study, size_t seed_count)
{
    g_autofree double *leave_one_out =
        g_memdup2(study->leave_one_out, seed_count * design.document_count * sizeof(double));
    return two_way_estimate_paired(study->differences, leave_one_out, seed_count, design.document_count, false);
}

static double compute_effect(NormalDesign design, size_t seed_count)
{
    return EFFECT_IN_STANDARD_ERRORS *
           sqrt(design.document_variance + (design.seed_variance + design.interaction_variance) / (double)seed_count);
}

/* Adds the results of testing `estimate` to `sums` (COLUMN_COUNT), and returns whether it is a false positive. For the
   power, `effect` is added to the difference. */
static bool add_results(TwoWayEstimate estimate, double effect, size_t *sums)
{
    TestParameters parameters = {.alpha = ALPHA, .family_size = 1};
    DifferenceEstimate sum_of_variances = {estimate.difference, {estimate.seeds[0]}, estimate.documents};
    bool is_false_positive = two_way_run_test(estimate, parameters).p_value <= ALPHA;
    sums[COLUMN_LEVEL] += is_false_positive;
    sums[COLUMN_SUM_OF_VARIANCES_LEVEL] +=
        difference_estimate_run_t_test(sum_of_variances, parameters).p_value <= ALPHA;
    estimate.difference += effect;
    sum_of_variances.difference += effect;
    sums[COLUMN_POWER] += two_way_run_test(estimate, parameters).p_value <= ALPHA;
    sums[COLUMN_SUM_OF_VARIANCES_POWER] +=
        difference_estimate_run_t_test(sum_of_variances, parameters).p_value <= ALPHA;
    sums[COLUMN_SEED_COUNT] += estimate.seeds[0].sample_size;
    return is_false_positive;
}

static TwoWayEstimate estimate_with_automatic_seeds(NormalDesign design, const Study *study)
{
    for (size_t seed_count = SEEDS_PER_ROUND;; seed_count += SEEDS_PER_ROUND) {
        TwoWayEstimate estimate = estimate_difference(design, study, seed_count);
        ComparisonVariance variance = seed_rule_get_variance(estimate);
        if (seed_count == MAX_SEED_COUNT || !seed_rule_requires_more_seeds(&variance, 1))
            return estimate;
    }
}

int main(int argument_count, char **arguments)
{
    if (argument_count != 7) {
        fprintf(stderr, "usage: normal_simulation_driver STREAM CASES DOCUMENTS SEED_VARIANCE DOCUMENT_VARIANCE "
                        "INTERACTION_VARIANCE\n");
        return STATUS_BAD_INPUT;
    }
    NormalDesign design = {g_ascii_strtoull(arguments[2], nullptr, 10), g_ascii_strtoull(arguments[3], nullptr, 10),
                           g_ascii_strtod(arguments[4], nullptr), g_ascii_strtod(arguments[5], nullptr),
                           g_ascii_strtod(arguments[6], nullptr)};
    g_assert(design.document_count <= MAX_DOCUMENT_COUNT);
    g_autofree char *stream_name = g_strjoinv(" ", arguments + 1);
    Random random = random_create_stream(1, stream_name);
    size_t sums[FIRST_REJECTION_ROW + 1][COLUMN_COUNT] = {};
    for (size_t case_index = 0; case_index < design.case_count; case_index++) {
        Study study;
        draw_study(design, &random, &study);
        bool has_false_positive = false;
        for (size_t row = 0; row < AUTO_ROW; row++)
            has_false_positive |= add_results(estimate_difference(design, &study, FIXED_SEED_COUNTS[row]),
                                              compute_effect(design, FIXED_SEED_COUNTS[row]), sums[row]);
        add_results(estimate_with_automatic_seeds(design, &study), compute_effect(design, MAX_SEED_COUNT),
                    sums[AUTO_ROW]);
        sums[FIRST_REJECTION_ROW][COLUMN_LEVEL] += has_false_positive;
    }
    for (size_t row = 0; row <= FIRST_REJECTION_ROW; row++)
        for (Column column = 0; column < COLUMN_COUNT; column++)
            printf("%g%c", (double)sums[row][column] / (double)design.case_count,
                   column + 1 < COLUMN_COUNT ? ' ' : '\n');
}
