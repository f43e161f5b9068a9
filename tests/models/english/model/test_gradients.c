/* Compares every gradient of the network and of TransE with central differences of the loss. */
#include <string.h>

#include "core/base/random.h"
#include "math/ml/classifier.h"
#include "models/english/model/frame_encoder.h"
#include "models/english/model/transe.h"
#include "models/english/model/word_encoder.h"
#include "support/assertions.h"

/* With this large an epsilon, Adam's first update equals minus the gradient. */
static const AdamStep UNIT_GRADIENT_STEP = {.learning_rate = 1e7f, .epsilon = 1e7f, .decay_factor = 1},
                      ZERO_STEP = {.epsilon = 1, .decay_factor = 1};
constexpr float FINITE_DIFFERENCE_STEP = 2e-3f;
constexpr double TOLERANCE = 2e-4;

constexpr size_t PAIR_COUNT = 4;
constexpr size_t WORD_DIM = 23; /* so that the input spans several tiles of the hidden layer */
constexpr size_t FRAME_DIM = 5;
static const uint32_t TOKENS[] = {0, 1, 2, 3, 3, 4, 5, 0, 1, 1, 2, 5, 4, 0, 2, 3, 5},
                      TOKEN_STARTS[] = {0, 3, 6, 7, 10, 12, 13, 15, 17};
static const uint32_t FRAMES[] = {0, 1, 2, 3, 1, 4, 0, 2, 2, 2, 3, 1, 0, 3, 4},
                      FRAME_STARTS[] = {0, 2, 5, 6, 8, 11, 13, 14, 15};
static const uint32_t BATCH[PAIR_COUNT] = {2, 0, 3, 1}, GOLD_CLASSES[PAIR_COUNT] = {1, 0, 2, 1};

static Classifier *create_classifier(double dropout_rate)
{
    static float words[6 * 32], frames[4 * FRAME_DIM], features[PAIR_COUNT * 3];
    static const uint8_t is_known[] = {1, 1, 0, 1, 1, 1};
    static const uint64_t word_hashes[] = {1, 2, 3, 4, 5, 6};
    Random random = random_create_stream(5, "inputs");
    for (size_t word = 0; word < 6; word++)
        random_fill_uniform(&random, words + word * 32, WORD_DIM, 1);
    random_fill_uniform(&random, frames, G_N_ELEMENTS(frames), 1);
    random_fill_uniform(&random, features, G_N_ELEMENTS(features), 1);
    Encoder *encoders[] = {
        word_encoder_new((ArgumentLists){TOKENS, TOKEN_STARTS},
                         (InitialEmbeddings){{words, 6, WORD_DIM, 32}, is_known, word_hashes, 0.6f}, true, 1),
        frame_encoder_new((ArgumentLists){FRAMES, FRAME_STARTS}, matrix_wrap_array(frames, 4, FRAME_DIM), 6, 1),
        feature_encoder_new("fixed", matrix_wrap_array(features, PAIR_COUNT, 3),
                            (Subset){(uint32_t *)BATCH, nullptr, PAIR_COUNT}),
    };
    return classifier_new(encoders, 3, (ClassifierOptions){7, 3, PAIR_COUNT, dropout_rate}, 1);
}

/* Runs one step from `weights` (nullptr for the initial ones), saves the result to `updated` unless that is nullptr,
   and returns the mean loss. Each call creates a new classifier, so that dropout draws the same mask. */
static double run_step(ArrayMap *weights, double dropout_rate, AdamStep step, ArrayMap *updated)
{
    g_autoptr(Classifier) classifier = create_classifier(dropout_rate);
    Error err;
    if (weights)
        assert_ok(classifier_load_weights(classifier, weights, &err));
    double loss = classifier_train_batch(classifier, BATCH, GOLD_CLASSES, PAIR_COUNT, step) / PAIR_COUNT;
    if (updated)
        classifier_save_weights(classifier, updated);
    return loss;
}

/* The loss is not differentiable where a perturbation changes which word is the min or the max. */
static bool is_near_tie(const Array *array, size_t i)
{
    const float *values = array->data;
    for (size_t other = i % WORD_DIM;
         g_str_has_suffix(array->name, "word_vectors") && other < array->row_count * WORD_DIM; other += WORD_DIM)
        if (other != i && fabsf(values[other] - values[i]) < 2 * FINITE_DIFFERENCE_STEP)
            return true;
    return false;
}

static bool is_trainable(const Array *array)
{
    return array->type == ARRAY_F32 && !g_str_has_suffix(array->name, "_of_fixed");
}

static void check_network_gradients(double dropout_rate)
{
    g_autoptr(ArrayMap) weights = array_map_new(), updated = array_map_new();
    run_step(nullptr, dropout_rate, ZERO_STEP, weights);
    Random random = random_create_stream(3, "weights");
    /* Weights this large make the gradients much larger than the tolerance. */
    for (size_t k = 0; k < array_map_get_count(weights); k++) {
        const Array *array = array_map_get_array(weights, k);
        if (is_trainable(array))
            random_fill_uniform(&random, (float *)array->data, array->byte_count / sizeof(float), 0.8f);
    }
    run_step(weights, dropout_rate, UNIT_GRADIENT_STEP, updated);
    assert_int_equal(array_map_get_count(weights), 13);
    for (size_t k = 0; k < array_map_get_count(weights); k++) {
        const Array *array = array_map_get_array(weights, k);
        float *values = (float *)array->data;
        double max_gradient = 0;
        for (size_t i = 0; is_trainable(array) && i < array->byte_count / sizeof(float); i++) {
            float value = values[i];
            double gradient = (double)value - ((const float *)array_map_get_data(updated, "%s", array->name))[i],
                   losses[2];
            for (size_t direction = 0; direction < 2; direction++) {
                values[i] = value + (direction ? FINITE_DIFFERENCE_STEP : -FINITE_DIFFERENCE_STEP);
                losses[direction] = run_step(weights, dropout_rate, ZERO_STEP, nullptr);
            }
            values[i] = value;
            if (!is_near_tie(array, i))
                assert_near(gradient, (losses[1] - losses[0]) / (2 * FINITE_DIFFERENCE_STEP), TOLERANCE);
            max_gradient = MAX(max_gradient, fabs(gradient));
        }
        assert_true(!is_trainable(array) || max_gradient > 20 * TOLERANCE);
    }
}

TEST(test_network_gradients_match_finite_differences)
{
    for (const Kernels *const *table = kernels_list_supported(); *table; table++) {
        kernels = **table;
        check_network_gradients(0);
    }
}

TEST(test_network_gradients_match_finite_differences_with_dropout)
{
    kernels_init();
    check_network_gradients(0.4);
}

TEST(test_transe_gradient_matches_finite_differences)
{
    constexpr size_t DIM = 6;
    constexpr size_t ROW_COUNT = 7; /* five frames, then two relations */
    static const FrameTriple POSITIVES[] = {{0, 0, 1}, {1, 1, 2}, {0, 1, 3}, {4, 0, 2}},
                             NEGATIVES[] = {{0, 0, 4}, {3, 1, 2}, {0, 1, 1}, {2, 0, 2}};
    float table[ROW_COUNT * MAX_LANE_COUNT] = {}, stepped[ROW_COUNT * MAX_LANE_COUNT], workspace[8 * MAX_LANE_COUNT];
    bool is_updated[ROW_COUNT];
    Random random = random_create_stream(2, "transe");
    for (size_t row = 0; row < ROW_COUNT; row++)
        random_fill_uniform(&random, table + row * MAX_LANE_COUNT, DIM, 0.5f);
    memcpy(stepped, table, sizeof table);
    Matrix initial = {table, ROW_COUNT, DIM, MAX_LANE_COUNT}, updated = {stepped, ROW_COUNT, DIM, MAX_LANE_COUNT};
    assert_true(transe_train_batch(updated, matrix_slice_rows(updated, 5, 2), POSITIVES, NEGATIVES, 4, 1, workspace,
                                   is_updated) > 0);
    double gradient_norm = 0;
    for (size_t i = 0; i < ROW_COUNT * MAX_LANE_COUNT; i++) {
        float value = table[i];
        double losses[2];
        for (size_t direction = 0; direction < 2; direction++) {
            table[i] = value + (direction ? 1e-3f : -1e-3f);
            losses[direction] = transe_train_batch(initial, matrix_slice_rows(initial, 5, 2), POSITIVES, NEGATIVES, 4,
                                                   0, workspace, is_updated);
        }
        table[i] = value;
        assert_near(value - stepped[i], (losses[1] - losses[0]) / 2e-3, 2e-3);
        gradient_norm += fabsf(value - stepped[i]);
    }
    assert_true(gradient_norm > 10);
}

int main()
{
    kernels_init();
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_network_gradients_match_finite_differences),
                                       cmocka_unit_test(test_network_gradients_match_finite_differences_with_dropout),
                                       cmocka_unit_test(test_transe_gradient_matches_finite_differences)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
