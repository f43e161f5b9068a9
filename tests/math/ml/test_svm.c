#include "support/assertions.h"

#include "core/base/random.h"
#include "math/ml/linear_problem.h"
#include "math/ml/svm.h"

constexpr size_t PAIR_COUNT = 90;
static const ClassificationTask THREE_CLASS_TASK = {(const char *const[]){"a", "b", "c"}, 3, .is_binary = false};
static const ClassificationTask BINARY_TASK = {(const char *const[]){"a"}, 2, .is_binary = true};

/* The dense features are large noise, a small signal for class 1, and a constant. A sparse feature indicates class 2.
 */
static FeatureMatrix *draw_features(const ClassificationTask *task, uint64_t seed, Label *labels)
{
    FeatureMatrix *features = feature_matrix_new(PAIR_COUNT, 3, 2);
    Random random = random_create_stream(seed, "");
    for (size_t i = 0; i < PAIR_COUNT; i++) {
        uint32_t class_index = (uint32_t)(i % task->class_count), sparse_index = class_index == 2;
        labels[i] = (Label){1u << class_index, class_index};
        float *row = matrix_get_row(features->dense, i);
        random_fill_uniform(&random, row, 2, 1);
        row[1] = 0.5f + 1e-4f * row[1] + (class_index == 1 ? 1e-3f : 0);
        row[2] = 1;
        g_array_append_val(features->sparse_indices, sparse_index);
        g_array_append_val(features->sparse_ends, (size_t){i + 1});
    }
    return features;
}

static void assert_task_is_learned(const ClassificationTask *task)
{
    Error err;
    if (liblinear_check_available(&err) != STATUS_OK)
        skip();
    Label labels[PAIR_COUNT];
    g_autoptr(FeatureMatrix) train = draw_features(task, 1, labels), dev = draw_features(task, 2, labels),
                             test = draw_features(task, 3, labels);
    g_autoptr(ArrayMap) arrays = array_map_new();
    size_t best_cost_index;
    assert_ok(
        svm_train_weights((SvmTrainingInput){task, train, dev, labels, labels, 0}, arrays, &best_cost_index, &err));
    assert_near(((const double *)array_map_get_data(arrays, "history/dev_f1"))[best_cost_index], 1, 0);
    float probabilities[PAIR_COUNT * 3];
    assert_ok(svm_predict_probabilities(task, arrays, test, probabilities, &err));
    assert_true(metrics_compute_from_probabilities(task, labels, probabilities, PAIR_COUNT, 0.5).accuracy > 0.97);
    if (!task->is_binary)
        assert_near(probabilities[0] + probabilities[1] + probabilities[2], 1, 1e-6);
    g_autoptr(FeatureMatrix) mismatched = feature_matrix_new(0, 4, 2);
    assert_input_error(svm_predict_probabilities(task, arrays, mismatched, probabilities, &err), "weights/svm");
}

TEST(test_svm_learns_three_classes_from_standardised_and_sparse_features)
{
    assert_task_is_learned(&THREE_CLASS_TASK);
}

TEST(test_svm_predicts_positive_class_for_binary_task)
{
    assert_task_is_learned(&BINARY_TASK);
}

TEST(test_balanced_sample_undersamples_to_rarest_class_by_seed)
{
    uint32_t pair_indices[PAIR_COUNT], index_sums[2] = {};
    Label labels[PAIR_COUNT];
    for (uint32_t i = 0; i < PAIR_COUNT; i++) {
        pair_indices[i] = i;
        labels[i] = (Label){.first_class = (i >= 10) + (i >= 40)};
    }
    for (uint64_t seed = 0; seed < 2; seed++) {
        g_auto(Subset) sample = subset_sample_balanced(&(Subset){pair_indices, labels, PAIR_COUNT}, seed);
        size_t class_sizes[3] = {};
        for (size_t i = 0; i < sample.pair_count; i++) {
            assert_int_equal(sample.labels[i].first_class, labels[sample.pair_indices[i]].first_class);
            class_sizes[sample.labels[i].first_class]++;
            index_sums[seed] += sample.pair_indices[i];
        }
        assert_memory_equal(class_sizes, ((size_t[]){10, 10, 10}), sizeof class_sizes);
    }
    assert_int_not_equal(index_sums[0], index_sums[1]);
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_svm_learns_three_classes_from_standardised_and_sparse_features),
        cmocka_unit_test(test_svm_predicts_positive_class_for_binary_task),
        cmocka_unit_test(test_balanced_sample_undersamples_to_rarest_class_by_seed),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
