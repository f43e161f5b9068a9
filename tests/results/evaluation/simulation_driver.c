/* Simulates the predictions of two systems, and counts the studies in which a test rejects at ALPHA. docs/statistics.md
   describes the designs. Model selection, scores, tests and the stopping rule are those of `report` and `run`; only
   the reading of stored predictions is replaced.

   Prints a row for 3, 5, 10 and 30 seeds and for `seed: auto`, with the rates of RejectionCounter and the mean number
   of seeds. With the mode "equivalence", prints instead the rates of count_false_equivalences. */
#include <math.h>
#include <stdio.h>

#include "core/base/random.h"
#include "core/schema/hdf5_paths.h"
#include "math/stats/seed_rule.h"
#include "results/evaluation/tests_table.h"

constexpr size_t PAIR_COUNT = 1000;
constexpr size_t SYSTEM_COUNT = 2;
constexpr size_t MAX_SEED_COUNT = 50;
constexpr size_t MAX_FOLD_COUNT = 10;
constexpr size_t MAX_CONFIGURATION_COUNT = 2;
constexpr size_t FEATURE_COUNT = 16;
constexpr size_t NORMAL_TABLE_SIZE = 1 << 16;
constexpr size_t FAMILY_SIZE = 4; /* of the equivalence design */
constexpr double ALPHA = 0.05;
static const size_t FIXED_SEED_COUNTS[] = {3, 5, 10, 30};

typedef enum RejectionCounter : uint8_t {
    COUNTER_TWO_WAY,
    COUNTER_PAIRED_T,
    COUNTER_AGAINST_CHANCE,   /* system A, by the two-way test; computed only in designs without signal */
    COUNTER_SUM_OF_VARIANCES, /* the variance u + v, which counts the interaction twice */
    COUNTER_COUNT,
} RejectionCounter;

typedef struct SimulationDesign {
    size_t case_count, document_count;
    size_t fold_count; /* 0 for a fixed test set, for which nothing is trained */
    double positive_rate;
    double class_separation; /* the distance between the means of positives and negatives */
    double true_advantage;   /* of system A */
    double item_effect_sd;   /* of the system-by-item random effect, which is the same at every seed */
    double run_bias_sd;      /* of a run's bias towards the positive class */
} SimulationDesign;

typedef struct FoldPartition {
    uint32_t train_indices[2][PAIR_COUNT], dev_indices[PAIR_COUNT], test_indices[PAIR_COUNT]; /* train: by class */
    size_t train_counts[2], dev_count, test_count;
} FoldPartition;

typedef struct Simulation {
    SimulationDesign design;
    Random random;
    size_t fold_count, configuration_count; /* at least 1 */
    float normal_table[NORMAL_TABLE_SIZE];

    /* The current study. */
    uint32_t document_indices[PAIR_COUNT];
    bool is_positive[PAIR_COUNT];
    float logits[SYSTEM_COUNT][PAIR_COUNT];                  /* without folds: before the effects of the seed */
    float features[SYSTEM_COUNT][PAIR_COUNT][FEATURE_COUNT]; /* with folds */
    FoldPartition partitions[MAX_FOLD_COUNT];
    size_t finished_seed_count;
    uint8_t predictions[MAX_SEED_COUNT][SYSTEM_COUNT][MAX_CONFIGURATION_COUNT][PAIR_COUNT];
    uint8_t selected_predictions[MAX_SEED_COUNT][SYSTEM_COUNT][PAIR_COUNT]; /* of each fold's selected configuration */

    /* Shared by all studies. */
    GPtrArray *plan, *jobs; /* (seeds, systems, configurations, folds); a job's id is its index */
    ArrayMap *example_columns;
    EvaluationInput input;
    RunIndex *indices[MAX_SEED_COUNT + 1]; /* by seed count; built on first use */
} Simulation;

static float draw_normal(Simulation *simulation)
{
    return simulation->normal_table[random_draw_bits(&simulation->random) % NORMAL_TABLE_SIZE];
}

/* Box-Muller, in antithetic pairs so that the mean is exactly 0. */
static void fill_normal_table(Simulation *simulation)
{
    for (size_t i = 0; i < NORMAL_TABLE_SIZE; i += 2) {
        double radius = sqrt(-2 * log(1 - random_draw_uniform(&simulation->random)));
        simulation->normal_table[i] = (float)(radius * cos(2 * G_PI * random_draw_uniform(&simulation->random)));
        simulation->normal_table[i + 1] = -simulation->normal_table[i];
    }
}

static bool is_first_in_document(const Simulation *simulation, size_t pair_index)
{
    return !pair_index || simulation->document_indices[pair_index] != simulation->document_indices[pair_index - 1];
}

/* Documents have unequal sizes: their proportions of the pairs are Dirichlet(3). */
static void draw_corpus(Simulation *simulation)
{
    SimulationDesign design = simulation->design;
    size_t document_count = design.document_count;
    g_autofree double *cumulative_sizes = g_new(double, document_count);
    for (size_t document_index = 0; document_index < document_count; document_index++) {
        cumulative_sizes[document_index] = document_index ? cumulative_sizes[document_index - 1] : 0;
        for (size_t i = 0; i < 3; i++)
            cumulative_sizes[document_index] -= log(1 - random_draw_uniform(&simulation->random));
    }
    for (size_t document_index = 0, i = 0; document_index < document_count; document_index++) {
        double fraction = cumulative_sizes[document_index] / cumulative_sizes[document_count - 1];
        size_t end = document_index + 1 + (size_t)round(fraction * (double)(PAIR_COUNT - document_count));
        /* In a design with training, documents also differ in their rate of positives. */
        double positive_rate =
            design.positive_rate * (design.fold_count ? 0.5 + random_draw_uniform(&simulation->random) : 1);
        for (; i < end; i++) {
            simulation->document_indices[i] = document_index;
            simulation->is_positive[i] = random_draw_uniform(&simulation->random) < positive_rate;
        }
    }
}

/* Returns the current corpus as a table that borrows from `columns`. */
static ExampleTable create_example_table(const Simulation *simulation, ArrayMap *columns)
{
    const char *senses[PAIR_COUNT], *splits[PAIR_COUNT], *documents[PAIR_COUNT];
    for (size_t i = 0; i < PAIR_COUNT; i++) {
        senses[i] = simulation->is_positive[i] ? "Yes" : "No";
        splits[i] = "test";
        documents[i] = string_intern_printf("%u", simulation->document_indices[i]);
    }
    array_map_put_strings(columns, "sense", senses, PAIR_COUNT);
    array_map_put_strings(columns, "split", splits, PAIR_COUNT);
    array_map_put_strings(columns, "doc", documents, PAIR_COUNT);
    return (ExampleTable){.documents = array_map_find_array(columns, "doc"),
                          .senses = array_map_find_array(columns, "sense"),
                          .splits = array_map_find_array(columns, "split")};
}

/* Without folds, a run predicts a positive where the sum of several random effects exceeds 0. */
static void draw_logits(Simulation *simulation)
{
    SimulationDesign design = simulation->design;
    float pair_effects[PAIR_COUNT], document_effect = 0;
    for (size_t i = 0; i < PAIR_COUNT; i++)
        pair_effects[i] = design.class_separation * simulation->is_positive[i] - 0.9 + 0.7 * draw_normal(simulation);
    for (size_t system_index = 0; system_index < SYSTEM_COUNT; system_index++) {
        for (size_t i = 0; i < PAIR_COUNT; i++) {
            if (is_first_in_document(simulation, i))
                document_effect = design.item_effect_sd / 2 * draw_normal(simulation);
            simulation->logits[system_index][i] =
                pair_effects[i] + document_effect + design.item_effect_sd * draw_normal(simulation) +
                (system_index ? 0 : design.true_advantage * (2 * simulation->is_positive[i] - 1));
        }
    }
}

static void draw_predictions(Simulation *simulation, size_t seed)
{
    constexpr size_t DRAWS_PER_WORD = 4; /* each index of normal_table has 16 bits */
    Random random = simulation->random;  /* a local copy, which stores to the predictions cannot alias */
    for (size_t system_index = 0; system_index < SYSTEM_COUNT; system_index++) {
        float bias =
            simulation->design.run_bias_sd * simulation->normal_table[random_draw_bits(&random) % NORMAL_TABLE_SIZE];
        for (size_t first_index = 0; first_index < PAIR_COUNT; first_index += DRAWS_PER_WORD) {
            uint64_t bits = random_draw_bits(&random);
            for (size_t i = first_index; i < first_index + DRAWS_PER_WORD; i++, bits /= NORMAL_TABLE_SIZE)
                simulation->predictions[seed][system_index][0][i] =
                    simulation->logits[system_index][i] + bias +
                        0.5f * simulation->normal_table[bits % NORMAL_TABLE_SIZE] >
                    0;
        }
    }
    simulation->random = random;
}

/* Each system has its own features, which are equally informative unless A has a true advantage. */
static void draw_features(Simulation *simulation)
{
    SimulationDesign design = simulation->design;
    for (size_t system_index = 0; system_index < SYSTEM_COUNT; system_index++) {
        float document_effects[FEATURE_COUNT] = {};
        float shift = (design.class_separation + (system_index ? 0 : design.true_advantage)) / sqrt(FEATURE_COUNT);
        for (size_t i = 0; i < PAIR_COUNT; i++) {
            for (size_t j = 0; j < FEATURE_COUNT; j++) {
                if (is_first_in_document(simulation, i))
                    document_effects[j] = design.item_effect_sd * draw_normal(simulation);
                simulation->features[system_index][i][j] =
                    shift * simulation->is_positive[i] + document_effects[j] + draw_normal(simulation);
            }
        }
    }
}

/* Documents are exchangeable, so a round-robin assignment to folds is a random one. A tenth of the rest are dev. */
static void partition_fold(Simulation *simulation, size_t fold_index, FoldPartition *partition)
{
    uint32_t other_documents[PAIR_COUNT] = {};
    size_t other_count = 0;
    for (size_t i = 0; i < simulation->design.document_count; i++)
        if (i % simulation->fold_count != fold_index)
            other_documents[other_count++] = i;
    size_t dev_document_count = MAX(1, (other_count + 5) / 10);
    random_sample_items(&simulation->random, other_documents, other_count, dev_document_count);
    bool is_dev_document[PAIR_COUNT] = {};
    for (size_t i = 0; i < dev_document_count; i++)
        is_dev_document[other_documents[i]] = true;
    *partition = (FoldPartition){};
    for (uint32_t i = 0; i < PAIR_COUNT; i++) {
        bool is_positive = simulation->is_positive[i];
        if (simulation->document_indices[i] % simulation->fold_count == fold_index)
            partition->test_indices[partition->test_count++] = i;
        else if (is_dev_document[simulation->document_indices[i]])
            partition->dev_indices[partition->dev_count++] = i;
        else
            partition->train_indices[is_positive][partition->train_counts[is_positive]++] = i;
    }
}

/* Configuration 0 uses the first half of the features, and configuration 1 all of them. */
typedef struct NearestMeanClassifier {
    float weights[FEATURE_COUNT], midpoint[FEATURE_COUNT];
} NearestMeanClassifier;

static NearestMeanClassifier train_classifier(const Simulation *simulation, size_t system_index,
                                              const FoldPartition *partition, size_t count_per_class)
{
    float sums[2][FEATURE_COUNT] = {};
    for (size_t label = 0; label < 2; label++)
        for (size_t i = 0; i < count_per_class; i++)
#pragma GCC unroll 16
            for (size_t j = 0; j < FEATURE_COUNT; j++)
                sums[label][j] += simulation->features[system_index][partition->train_indices[label][i]][j];
    NearestMeanClassifier classifier;
    for (size_t j = 0; j < FEATURE_COUNT; j++) {
        classifier.weights[j] = sums[1][j] - sums[0][j];
        classifier.midpoint[j] = (sums[1][j] + sums[0][j]) / (float)(2 * MAX(count_per_class, 1));
    }
    return classifier;
}

/* Sets `is_positive` to the prediction of each configuration. */
static inline void predict_pair(const NearestMeanClassifier *classifier, const float *features,
                                bool is_positive[MAX_CONFIGURATION_COUNT])
{
    float terms[FEATURE_COUNT], sums[2];
#pragma GCC unroll 16
    for (size_t j = 0; j < FEATURE_COUNT; j++)
        terms[j] = classifier->weights[j] * (features[j] - classifier->midpoint[j]);
#pragma GCC unroll 2
    for (size_t k = 0; k < 2; k++) {
        const float *half = terms + k * FEATURE_COUNT / 2;
        sums[k] = ((half[0] + half[4]) + (half[2] + half[6])) + ((half[1] + half[5]) + (half[3] + half[7]));
    }
    is_positive[0] = sums[0] > 0;
    is_positive[1] = sums[0] + sums[1] > 0;
}

/* Runs the jobs of both configurations. */
static void run_jobs(Simulation *simulation, const FoldPartition *partition, size_t seed, size_t system_index,
                     size_t fold_index, size_t count_per_class)
{
    NearestMeanClassifier classifier = train_classifier(simulation, system_index, partition, count_per_class);
    bool predictions[MAX_CONFIGURATION_COUNT];
    size_t true_positive_counts[MAX_CONFIGURATION_COUNT] = {}, predicted_counts[MAX_CONFIGURATION_COUNT] = {};
    size_t gold_count = 0;
    for (size_t i = 0; i < partition->dev_count; i++) {
        uint32_t pair_index = partition->dev_indices[i];
        predict_pair(&classifier, simulation->features[system_index][pair_index], predictions);
        gold_count += simulation->is_positive[pair_index];
        for (size_t k = 0; k < MAX_CONFIGURATION_COUNT; k++) {
            predicted_counts[k] += predictions[k];
            true_positive_counts[k] += predictions[k] & simulation->is_positive[pair_index];
        }
    }
    for (size_t i = 0; i < partition->test_count; i++) {
        uint32_t pair_index = partition->test_indices[i];
        predict_pair(&classifier, simulation->features[system_index][pair_index], predictions);
        for (size_t k = 0; k < MAX_CONFIGURATION_COUNT; k++)
            simulation->predictions[seed][system_index][k][pair_index] = predictions[k];
    }
    for (size_t k = 0; k < MAX_CONFIGURATION_COUNT; k++) {
        size_t job_index =
            ((seed * SYSTEM_COUNT + system_index) * MAX_CONFIGURATION_COUNT + k) * simulation->fold_count + fold_index;
        ClassCounts counts = {.true_positive_count = (double)true_positive_counts[k],
                              .predicted_count = (double)predicted_counts[k],
                              .gold_count = (double)gold_count};
        ((JobResult *)simulation->jobs->pdata[job_index])->dev_f1 = metrics_compute_for_class(counts).f1;
    }
}

/* As in real training, a seed down-samples the majority class, identically for both systems. */
static void run_cross_validation(Simulation *simulation, size_t seed)
{
    for (size_t fold_index = 0; fold_index < simulation->fold_count; fold_index++) {
        FoldPartition *partition = &simulation->partitions[fold_index];
        size_t majority_class = partition->train_counts[1] > partition->train_counts[0];
        size_t count_per_class = partition->train_counts[!majority_class];
        random_sample_items(&simulation->random, partition->train_indices[majority_class],
                            partition->train_counts[majority_class], count_per_class);
        for (size_t system_index = 0; system_index < SYSTEM_COUNT; system_index++)
            run_jobs(simulation, partition, seed, system_index, fold_index, count_per_class);
    }
}

/* Draws everything that the seeds of a new study share. */
static void start_study(Simulation *simulation)
{
    simulation->finished_seed_count = 0;
    draw_corpus(simulation);
    if (!simulation->design.fold_count) {
        draw_logits(simulation);
        return;
    }
    draw_features(simulation);
    for (size_t fold_index = 0; fold_index < simulation->fold_count; fold_index++)
        partition_fold(simulation, fold_index, &simulation->partitions[fold_index]);
}

static void plan_jobs(Simulation *simulation)
{
    size_t fold_count = simulation->fold_count, configuration_count = simulation->configuration_count;
    for (size_t job_index = 0; job_index < MAX_SEED_COUNT * SYSTEM_COUNT * configuration_count * fold_count;
         job_index++) {
        size_t run_index = job_index / fold_count / configuration_count;
        PlanEntry *entry = plan_entry_new();
        entry->spec.id = job_id_from_hash(job_index);
        entry->spec.relation = string_intern("Yes");
        entry->spec.model = string_intern(run_index % SYSTEM_COUNT ? "B" : "A");
        entry->spec.seed = (int64_t)(run_index / SYSTEM_COUNT);
        entry->spec.fold_count = (int64_t)simulation->design.fold_count;
        entry->spec.fold_index = (int64_t)(job_index % fold_count);
        row_set_integer(entry->spec.fields, "configuration", (int64_t)(job_index / fold_count % configuration_count));
        g_ptr_array_add(simulation->plan, entry);
        JobResult *job = job_result_new_from_spec(&entry->spec);
        job->threshold = 0.5;
        g_ptr_array_add(simulation->jobs, job);
    }
}

/* `stream_name` determines every random draw. The caller frees the result. */
static Simulation *simulation_new(SimulationDesign design, const char *stream_name)
{
    Simulation *simulation = g_new0(Simulation, 1);
    simulation->design = design;
    simulation->random = random_create_stream(1, stream_name);
    simulation->fold_count = MAX(design.fold_count, 1);
    simulation->configuration_count = design.fold_count ? MAX_CONFIGURATION_COUNT : 1;
    simulation->plan = plan_entry_array_new();
    simulation->jobs = job_result_array_new();
    simulation->example_columns = array_map_new();
    fill_normal_table(simulation);
    plan_jobs(simulation);
    draw_corpus(simulation);
    StringList setting_names = string_list_append(nullptr, "configuration");
    PlannedModel systems[SYSTEM_COUNT] = {{"A", setting_names, string_list_append(nullptr, "B"), false},
                                          {"B", setting_names, nullptr, false}};
    simulation->input = (EvaluationInput){
        .path = "simulation",
        .metadata = sweep_metadata_new(),
        .models = g_array_append_vals(g_array_new(false, false, sizeof *systems), systems, SYSTEM_COUNT),
        .jobs = simulation->jobs,
        .failures = job_failure_array_new(),
        .examples = create_example_table(simulation, simulation->example_columns)};
    return simulation;
}

static void simulation_free(Simulation *simulation)
{
    for (size_t seed_count = 0; seed_count <= MAX_SEED_COUNT; seed_count++)
        run_index_free(simulation->indices[seed_count]);
    sweep_metadata_free((SweepMetadata *)simulation->input.metadata);
    g_array_unref(simulation->input.models);
    g_ptr_array_unref(simulation->input.failures);
    array_map_free(simulation->example_columns);
    g_ptr_array_unref(simulation->jobs);
    g_ptr_array_unref(simulation->plan);
    g_free(simulation);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Simulation, simulation_free)

/* Returns the index of the first `seed_count` seeds, with the test set of the current study. */
static const RunIndex *update_run_index(Simulation *simulation, size_t seed_count)
{
    if (!simulation->indices[seed_count]) {
        /* Jobs are ordered by seed, so a prefix of them is a sweep with fewer seeds. */
        GPtrArray plan = {simulation->plan->pdata, simulation->plan->len / MAX_SEED_COUNT * seed_count};
        simulation->indices[seed_count] = run_index_new(&simulation->input, &plan);
    }
    TestGroup *group = simulation->indices[seed_count]->groups->pdata[0];
    for (size_t i = 0; i < PAIR_COUNT; i++) {
        group->test_set.labels[i] = (Label){1u << simulation->is_positive[i], simulation->is_positive[i]};
        group->test_set.document_indices[i] = simulation->document_indices[i];
    }
    return simulation->indices[seed_count];
}

/* Replaces prediction_cache_load_selection. */
static void load_predictions(Simulation *simulation, ModelSelection *selection)
{
    size_t system_index = g_str_equal(selection->system->model_name, "B");
    uint8_t is_second_by_fold[MAX_FOLD_COUNT] = {}, is_second[PAIR_COUNT]; /* whether configuration 1 is selected */
    for (size_t fold_index = 0; fold_index < selection->fold_count; fold_index++)
        is_second_by_fold[fold_index] = row_get_integer(selection->selected[fold_index]->spec->fields, "configuration");
    for (size_t i = 0; i < PAIR_COUNT; i++)
        is_second[i] = is_second_by_fold[simulation->document_indices[i] % (uint32_t)MAX(selection->fold_count, 1)];
    selection->predicted_classes = g_new(const uint8_t *, selection->seeds->len);
    for (size_t seed = 0; seed < selection->seeds->len; seed++) {
        for (size_t i = 0; i < PAIR_COUNT; i++)
            simulation->selected_predictions[seed][system_index][i] =
                (simulation->predictions[seed][system_index][0][i] & ~is_second[i]) |
                (simulation->predictions[seed][system_index][1][i] & is_second[i]);
        selection->predicted_classes[seed] = simulation->selected_predictions[seed][system_index];
    }
}

/* Runs the current study up to `seed_count` seeds, and returns its comparisons: A against B, then each against chance.
   They are valid until the next call. The caller frees the result. */
static ComparisonPlan *plan_comparisons(Simulation *simulation, size_t seed_count)
{
    for (; simulation->finished_seed_count < seed_count; simulation->finished_seed_count++)
        (simulation->design.fold_count ? run_cross_validation : draw_predictions)(simulation,
                                                                                  simulation->finished_seed_count);
    ComparisonPlan *plan;
    Error err;
    if (comparison_plan_new(&simulation->input, update_run_index(simulation, seed_count), (const char *[2]){}, &plan,
                            &err) != STATUS_OK)
        g_error("%s", err.message);
    for (size_t i = 0; i < plan->selections->len; i++)
        load_predictions(simulation, plan->selections->pdata[i]);
    return plan;
}

typedef struct StudyResult {
    bool is_computed, requires_more_seeds;
    bool is_rejected[COUNTER_COUNT];
    double difference;
} StudyResult;

static const TestParameters TEST_PARAMETERS = {.alpha = ALPHA, .family_size = 1};

static bool is_rejected_by(TestMethodId method_id, const ComparisonScores *scores)
{
    return test_method_get_by_id(method_id)->run_test(scores, TEST_PARAMETERS).p_value <= ALPHA;
}

static StudyResult evaluate_study(Simulation *simulation, size_t seed_count)
{
    g_autoptr(ComparisonPlan) plan = plan_comparisons(simulation, seed_count);
    ComparisonScores *scores = comparison_scores_new(&g_array_index(plan->comparisons, Comparison, 0));
    TwoWayEstimate estimate = scores->two_way_estimate;
    ComparisonVariance variance = seed_rule_get_variance(estimate);
    DifferenceEstimate sum_of_variances = {estimate.difference, {estimate.seeds[0]}, estimate.documents};
    sum_of_variances.documents.variance *= estimate.fold_factor;
    StudyResult result = {
        .is_computed = true,
        .requires_more_seeds = seed_rule_requires_more_seeds(&variance, 1),
        .is_rejected = {[COUNTER_TWO_WAY] = is_rejected_by(TEST_TWO_WAY, scores),
                        [COUNTER_PAIRED_T] = is_rejected_by(TEST_PAIRED_T, scores),
                        [COUNTER_SUM_OF_VARIANCES] =
                            difference_estimate_run_t_test(sum_of_variances, TEST_PARAMETERS).p_value <= ALPHA},
        .difference = estimate.difference};
    comparison_scores_free(scores);
    if (simulation->design.class_separation == 0) {
        scores = comparison_scores_new(&g_array_index(plan->comparisons, Comparison, 1));
        result.is_rejected[COUNTER_AGAINST_CHANCE] = is_rejected_by(TEST_TWO_WAY, scores);
        comparison_scores_free(scores);
    }
    return result;
}

/* Returns the number of seeds at which `seed: auto` stops. Completes `results`, which is indexed by seed count. */
static size_t run_automatic_seeds(Simulation *simulation, StudyResult *results)
{
    for (size_t seed_count = SEEDS_PER_ROUND;; seed_count += SEEDS_PER_ROUND) {
        if (!results[seed_count].is_computed)
            results[seed_count] = evaluate_study(simulation, seed_count);
        if (!results[seed_count].requires_more_seeds || seed_count == MAX_SEED_COUNT)
            return seed_count;
    }
}

static void count_rejections(SimulationDesign design, const char *stream_name)
{
    constexpr size_t AUTO_ROW = G_N_ELEMENTS(FIXED_SEED_COUNTS);
    g_autoptr(Simulation) simulation = simulation_new(design, stream_name);
    size_t counts[AUTO_ROW + 1][COUNTER_COUNT + 1] = {}; /* the last column is the sum of the seed counts */
    for (size_t case_index = 0; case_index < design.case_count; case_index++) {
        start_study(simulation);
        StudyResult results[MAX_SEED_COUNT + 1] = {};
        for (size_t row = 0; row <= AUTO_ROW; row++) {
            size_t seed_count = row == AUTO_ROW ? run_automatic_seeds(simulation, results) : FIXED_SEED_COUNTS[row];
            if (row != AUTO_ROW)
                results[seed_count] = evaluate_study(simulation, seed_count);
            for (RejectionCounter counter = 0; counter < COUNTER_COUNT; counter++)
                counts[row][counter] += results[seed_count].is_rejected[counter];
            counts[row][COUNTER_COUNT] += seed_count;
        }
    }
    for (size_t row = 0; row <= AUTO_ROW; row++)
        for (size_t column = 0; column <= COUNTER_COUNT; column++)
            printf("%g%c", (double)counts[row][column] / (double)design.case_count,
                   column < COUNTER_COUNT ? ' ' : '\n');
}

/* Returns the mean of A - B over design.case_count studies. */
static double estimate_true_difference(Simulation *simulation)
{
    double sum = 0;
    for (size_t case_index = 0; case_index < simulation->design.case_count; case_index++) {
        start_study(simulation);
        sum += evaluate_study(simulation, SEEDS_PER_ROUND).difference;
    }
    return sum / (double)simulation->design.case_count;
}

/* Each study is a family of FAMILY_SIZE independent comparisons with 10 seeds, whose true differences equal the margin.
   Prints the rate of studies with any verdict "equivalent", and of those with any unadjusted p_equivalence below ALPHA.
   The first rows of /tests are those of TEST_TWO_WAY. */
static void count_false_equivalences(SimulationDesign design, const char *stream_name)
{
    g_autoptr(GPtrArray) simulations = g_ptr_array_new_with_free_func((GDestroyNotify)simulation_free);
    for (size_t i = 0; i < FAMILY_SIZE; i++)
        g_ptr_array_add(simulations, simulation_new(design, string_intern_printf("%s %zu", stream_name, i)));
    Simulation *first_simulation = simulations->pdata[0];
    TestOptions options;
    Error err;
    if (test_options_read_metadata(first_simulation->input.metadata, &options, &err) != STATUS_OK)
        g_error("%s", err.message);
    options.margin = fabs(estimate_true_difference(first_simulation));
    size_t verdict_count = 0, unadjusted_count = 0;
    for (size_t case_index = 0; case_index < design.case_count; case_index++) {
        g_autoptr(GPtrArray) plans = g_ptr_array_new_with_free_func((GDestroyNotify)comparison_plan_free);
        g_autoptr(GArray) family = g_array_new(false, false, sizeof(Comparison));
        for (size_t i = 0; i < FAMILY_SIZE; i++) {
            start_study(simulations->pdata[i]);
            ComparisonPlan *plan = plan_comparisons(simulations->pdata[i], SEEDS_PER_ROUND);
            g_ptr_array_add(plans, plan);
            g_array_append_vals(family, plan->comparisons->data, 1);
        }
        g_autoptr(ArrayMap) tables = array_map_new();
        tests_table_add(tables, &(ComparisonPlan){.comparisons = family}, nullptr, nullptr, &options);
        const double *p_values = array_map_get_data(tables, PATH_TESTS "/p_equivalence");
        const Array *verdicts = array_map_find_array(tables, PATH_TESTS "/verdict");
        bool has_verdict = false, has_small_p_value = false;
        for (size_t i = 0; i < FAMILY_SIZE; i++) {
            has_verdict |= g_str_equal(array_get_string(verdicts, i), "equivalent");
            has_small_p_value |= p_values[i] < ALPHA;
        }
        verdict_count += has_verdict;
        unadjusted_count += has_small_p_value;
    }
    printf("%g %g\n", (double)verdict_count / (double)design.case_count,
           (double)unadjusted_count / (double)design.case_count);
}

int main(int argument_count, char **arguments)
{
    constexpr size_t FIRST_NUMBER_INDEX = 3;
    double values[8];
    if (argument_count != FIRST_NUMBER_INDEX + G_N_ELEMENTS(values)) {
        fprintf(stderr, "usage: simulation_driver difference|equivalence STREAM CASES DOCUMENTS FOLDS POSITIVE_RATE "
                        "CLASS_SEPARATION TRUE_ADVANTAGE ITEM_EFFECT_SD RUN_BIAS_SD\n");
        return STATUS_BAD_INPUT;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(values); i++)
        values[i] = g_ascii_strtod(arguments[FIRST_NUMBER_INDEX + i], nullptr);
    SimulationDesign design = {(size_t)values[0], (size_t)values[1], (size_t)values[2], values[3],
                               values[4],         values[5],         values[6],         values[7]};
    g_assert(design.fold_count <= MAX_FOLD_COUNT);
    g_autofree char *stream_name = g_strjoinv(" ", arguments + 1);
    (g_str_equal(arguments[1], "equivalence") ? count_false_equivalences : count_rejections)(design, stream_name);
}
