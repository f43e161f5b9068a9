/* Simulates the predictions of two systems, and applies the pooled and the slice tests to them. Prints the fraction of
   studies that each Counter counts. */
#include <glib.h>
#include <stdio.h>

#include "core/base/error.h"
#include "math/stats/correction.h"
#include "math/stats/pooled.h"
#include "math/stats/slice.h"

constexpr size_t MAX_GROUP_COUNT = 8;
constexpr size_t MAX_SEED_COUNT = 30;
constexpr size_t MAX_EXAMPLE_COUNT = 4000;
constexpr size_t MAX_DOCUMENT_SIZE = 18;
constexpr double ALPHA = 0.05;
constexpr double POSITIVE_RATE = 0.25;
constexpr double SIGNAL = 1.2;
static const TestParameters PARAMETERS = {.alpha = ALPHA, .family_size = 1};

typedef enum Counter : uint8_t {
    COUNTER_JOINT,     /* the pooled test is significant; with slices, some contrast is after Holm's correction */
    COUNTER_ANY_GROUP, /* some corpus or slice is significant after Holm's correction */
    COUNTER_OTHER,     /* the random-effects test is significant; with slices, some slice is significant without a
                          correction */
    COUNTER_COUNT,
} Counter;

typedef enum GroupKind : uint8_t {
    GROUP_CORPUS,
    GROUP_DOCUMENT_SLICE, /* like a genre */
    GROUP_PAIR_SLICE,     /* like a length: each pair is in a random slice */
} GroupKind;

typedef struct Design {
    GroupKind kind;
    size_t group_count, document_count, seed_count; /* document_count is for each group */
    double gain;                                    /* of A's class separation over B's */
    double gain_sd;                                 /* over corpora */
} Design;

typedef struct Sample {
    TestSet test_set;
    Label labels[MAX_EXAMPLE_COUNT];
    uint32_t document_indices[MAX_EXAMPLE_COUNT];
    uint8_t predictions[2][MAX_SEED_COUNT][MAX_EXAMPLE_COUNT];
    const uint8_t *predicted_classes[2][MAX_SEED_COUNT];
} Sample;

/* The sum of four uniform variables, which is nearly normal and much faster to draw. */
static double draw_noise(Random *random, double standard_deviation)
{
    uint64_t bits = random_draw_bits(random);
    uint64_t sum = (bits & 0xffff) + (bits >> 16 & 0xffff) + (bits >> 32 & 0xffff) + (bits >> 48);
    return standard_deviation * sqrt(3) * ((double)sum / 0xffff - 2);
}

/* The noise is that of simulation_driver.c. `run_biases` (2, MAX_SEED_COUNT) are shared by all corpora of a study. */
static void draw_sample(Design design, size_t document_count, const double *run_biases, Random *random, Sample *sample)
{
    double gain = design.gain + draw_noise(random, design.gain_sd);
    size_t example_count = 0;
    for (uint32_t document = 0; document < document_count; document++) {
        double document_effects[] = {draw_noise(random, 0.25), draw_noise(random, 0.25)};
        for (size_t size = 2 + random_draw_index(random, MAX_DOCUMENT_SIZE - 1); size; size--, example_count++) {
            uint32_t gold = random_draw_uniform(random) < POSITIVE_RATE;
            sample->labels[example_count] = (Label){1u << gold, gold};
            sample->document_indices[example_count] = document;
            double difficulty = draw_noise(random, 0.7);
            for (size_t side = 0; side < 2; side++) {
                double mean = gold * (SIGNAL + (side ? -gain : gain) / 2) - 0.9 + difficulty + document_effects[side] +
                              draw_noise(random, 0.5);
                for (size_t seed = 0; seed < design.seed_count; seed++)
                    sample->predictions[side][seed][example_count] =
                        mean + run_biases[side * MAX_SEED_COUNT + seed] + draw_noise(random, 0.5) > 0;
            }
        }
    }
    sample->test_set = (TestSet){.task = {.class_count = 2, .is_binary = true},
                                 .example_count = example_count,
                                 .document_count = document_count,
                                 .labels = sample->labels,
                                 .document_indices = sample->document_indices};
}

static Runs get_runs(Sample *sample, size_t side, size_t seed_count)
{
    for (size_t seed = 0; seed < seed_count; seed++)
        sample->predicted_classes[side][seed] = sample->predictions[side][seed];
    return (Runs){.test_set = &sample->test_set,
                  .predicted_classes = sample->predicted_classes[side],
                  .run_count = seed_count,
                  .scored_class = ALL_CLASSES};
}

static bool is_any_significant(const double *p_values, size_t p_value_count)
{
    for (size_t i = 0; i < p_value_count; i++)
        if (p_values[i] <= ALPHA)
            return true;
    return false;
}

static void simulate_corpora(Design design, const double *run_biases, Random *random, Sample *samples, size_t *counts)
{
    Runs a[MAX_GROUP_COUNT], b[MAX_GROUP_COUNT];
    double a_scores[MAX_SEED_COUNT], b_scores[MAX_SEED_COUNT], p_values[MAX_GROUP_COUNT], differences[MAX_GROUP_COUNT];
    for (size_t c = 0; c < design.group_count; c++) {
        draw_sample(design, design.document_count, run_biases, random, &samples[c]);
        a[c] = get_runs(&samples[c], 0, design.seed_count);
        b[c] = get_runs(&samples[c], 1, design.seed_count);
        p_values[c] =
            two_way_run_test(two_way_estimate_difference(a[c], b[c], true, a_scores, b_scores), PARAMETERS).p_value;
    }
    correction_apply_holm(p_values, design.group_count);
    TwoWayEstimate pooled = pooled_estimate_difference(a, b, design.group_count, true, a_scores, b_scores, differences);
    counts[COUNTER_JOINT] += two_way_run_test(pooled, PARAMETERS).p_value <= ALPHA;
    counts[COUNTER_ANY_GROUP] += is_any_significant(p_values, design.group_count);
    counts[COUNTER_OTHER] +=
        pooled_run_random_effects_test(differences, design.group_count, PARAMETERS).p_value <= ALPHA;
}

static void simulate_slices(Design design, const double *run_biases, Random *random, Sample *sample, size_t *counts)
{
    draw_sample(design, design.group_count * design.document_count, run_biases, random, sample);
    size_t example_count = sample->test_set.example_count;
    uint32_t slice_indices[MAX_EXAMPLE_COUNT];
    for (size_t i = 0; i < example_count; i++)
        slice_indices[i] = design.kind == GROUP_PAIR_SLICE ? random_draw_index(random, design.group_count)
                                                           : sample->document_indices[i] % design.group_count;
    double a_scores[MAX_SEED_COUNT], b_scores[MAX_SEED_COUNT], p_values[2][MAX_GROUP_COUNT]; /* within, contrast */
    for (size_t slice_index = 0; slice_index < design.group_count; slice_index++) {
        bool is_member[MAX_EXAMPLE_COUNT];
        for (size_t i = 0; i < example_count; i++)
            is_member[i] = slice_indices[i] == slice_index;
        for (size_t kind = 0; kind < 2; kind++) {
            TwoWayEstimate estimate = slice_estimate_difference(
                get_runs(sample, 0, design.seed_count), get_runs(sample, 1, design.seed_count),
                (Slice){is_member, kind == 1}, true, a_scores, b_scores);
            p_values[kind][slice_index] = two_way_run_test(estimate, PARAMETERS).p_value;
        }
    }
    counts[COUNTER_OTHER] += is_any_significant(p_values[0], design.group_count);
    correction_apply_holm(p_values[0], design.group_count);
    correction_apply_holm(p_values[1], design.group_count);
    counts[COUNTER_ANY_GROUP] += is_any_significant(p_values[0], design.group_count);
    counts[COUNTER_JOINT] += is_any_significant(p_values[1], design.group_count);
}

int main(int argument_count, char **arguments)
{
    if (argument_count != 8) {
        fprintf(stderr,
                "usage: pooled_simulation_driver CASES corpora|documents|pairs GROUPS DOCUMENTS SEEDS GAIN GAIN_SD\n");
        return STATUS_BAD_INPUT;
    }
    size_t case_count = g_ascii_strtoull(arguments[1], nullptr, 10);
    Design design = {g_str_equal(arguments[2], "corpora") ? GROUP_CORPUS
                     : g_str_equal(arguments[2], "pairs") ? GROUP_PAIR_SLICE
                                                          : GROUP_DOCUMENT_SLICE,
                     g_ascii_strtoull(arguments[3], nullptr, 10),
                     g_ascii_strtoull(arguments[4], nullptr, 10),
                     g_ascii_strtoull(arguments[5], nullptr, 10),
                     g_ascii_strtod(arguments[6], nullptr),
                     g_ascii_strtod(arguments[7], nullptr)};
    g_assert(design.group_count <= MAX_GROUP_COUNT && design.seed_count <= MAX_SEED_COUNT &&
             design.group_count * design.document_count * MAX_DOCUMENT_SIZE <= MAX_EXAMPLE_COUNT);
    g_autofree char *stream_name = g_strjoinv(" ", arguments + 2);
    Random random = random_create_stream(1, stream_name);
    g_autofree Sample *samples = g_new(Sample, MAX_GROUP_COUNT);
    size_t counts[COUNTER_COUNT] = {};
    for (size_t case_index = 0; case_index < case_count; case_index++) {
        double run_biases[2 * MAX_SEED_COUNT];
        for (size_t i = 0; i < G_N_ELEMENTS(run_biases); i++)
            run_biases[i] = draw_noise(&random, 0.1);
        (design.kind == GROUP_CORPUS ? simulate_corpora : simulate_slices)(design, run_biases, &random, samples,
                                                                           counts);
    }
    for (Counter counter = 0; counter < COUNTER_COUNT; counter++)
        printf("%g%c", (double)counts[counter] / (double)case_count, counter + 1 < COUNTER_COUNT ? ' ' : '\n');
}
