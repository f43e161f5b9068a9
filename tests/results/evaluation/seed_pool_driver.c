/* Splits the seeds of each system of a results file at random into two systems, which are therefore equal, and tests
   their difference. Prints a tab-separated line for each system and number of seeds per side: the test set, the system,
   that number, and the fractions of splits that the two-way test and the paired t-test reject. */
#include <stdio.h>

#include "api/builtin_models.h"
#include "math/stats/two_way.h"
#include "results/evaluation/prediction_cache.h"

static const size_t SEED_COUNTS[] = {3, 5, 10, 20};
static const TestParameters TEST_PARAMETERS = {.alpha = 0.05, .family_size = 1};

static void print_rejection_rates(const ModelSelection *pool, size_t seed_count, size_t split_count)
{
    const TestGroup *group = pool->system->group;
    Random random = random_create_stream(seed_count, string_intern_printf("%s %s", group->name, pool->name));
    g_autofree uint32_t *seed_indices = g_new(uint32_t, pool->seeds->len);
    for (uint32_t i = 0; i < pool->seeds->len; i++)
        seed_indices[i] = i;
    g_autofree const uint8_t **predicted_classes = g_new(const uint8_t *, 2 * seed_count);
    g_autofree double *scores = g_new(double, 2 * seed_count);
    Runs a = {&group->test_set, predicted_classes, seed_count, .scored_class = ALL_CLASSES}, b = a;
    b.predicted_classes += seed_count;
    size_t two_way_count = 0, paired_t_count = 0;
    for (size_t split_index = 0; split_index < split_count; split_index++) {
        random_sample_items(&random, seed_indices, pool->seeds->len, 2 * seed_count);
        for (size_t i = 0; i < 2 * seed_count; i++)
            predicted_classes[i] = pool->predicted_classes[seed_indices[i]];
        TwoWayEstimate estimate = two_way_estimate_difference(a, b, true, scores, scores + seed_count);
        DifferenceEstimate over_seeds = {.difference = estimate.difference, .seeds = {estimate.seeds[0]}};
        two_way_count += two_way_run_test(estimate, TEST_PARAMETERS).p_value <= TEST_PARAMETERS.alpha;
        paired_t_count += difference_estimate_run_t_test(over_seeds, TEST_PARAMETERS).p_value <= TEST_PARAMETERS.alpha;
    }
    printf("%s\t%s\t%zu\t%g\t%g\n", group->name, pool->name, seed_count, (double)two_way_count / (double)split_count,
           (double)paired_t_count / (double)split_count);
}

static Status split_seed_pools(const char *results_path, size_t split_count, Error *err)
{
    g_autoptr(ResultStore) store = nullptr;
    TRY(result_store_open(results_path, STORE_READ, &store, err));
    g_autoptr(ModelRegistry) registry = builtin_models_create_registry();
    g_autoptr(EvaluationInput) input = nullptr;
    TRY(evaluation_input_new(store, registry, &input, err));
    g_autoptr(RunIndex) index = run_index_new(input, input->plan);
    g_autoptr(PredictionCache) cache = prediction_cache_new(input);
    for (size_t i = 0; i < index->systems->len; i++) {
        const System *system = index->systems->pdata[i];
        g_autoptr(ModelSelection) pool = model_selection_new(system, system->configurations, nullptr);
        TRY(prediction_cache_load_selection(cache, pool, err));
        for (size_t j = 0; j < G_N_ELEMENTS(SEED_COUNTS) && 2 * SEED_COUNTS[j] <= pool->seeds->len; j++)
            print_rejection_rates(pool, SEED_COUNTS[j], split_count);
    }
    return STATUS_OK;
}

int main(int argument_count, char **arguments)
{
    if (argument_count != 3) {
        fprintf(stderr, "usage: seed_pool_driver RESULTS.h5 SPLITS\n");
        return STATUS_BAD_INPUT;
    }
    Error err;
    Status status = split_seed_pools(arguments[1], g_ascii_strtoull(arguments[2], nullptr, 10), &err);
    if (status != STATUS_OK)
        fprintf(stderr, "%s\n", err.message);
    return (int)status;
}
