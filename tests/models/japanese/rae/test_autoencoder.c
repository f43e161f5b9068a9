#include "support/assertions.h"

#include "math/kernels/kernels.h"
#include "models/japanese/rae/autoencoder.h"
#include "models/japanese/rae/encoded_argument.h"
#include "models/japanese/rae/unit_embeddings.h"

constexpr size_t DIM = 5;
constexpr size_t WORD_COUNT = 9;
constexpr size_t ENCODER_PARAMETER_COUNT = (2 * DIM + 1) * DIM;
constexpr size_t PARAMETER_COUNT = ENCODER_PARAMETER_COUNT + (DIM + 1) * 2 * DIM;
constexpr double FINITE_DIFFERENCE_STEP = 1e-6;

static const char *const WORDS[WORD_COUNT] = {"会社", "に", "傘", "を", "忘れた", "赤い", "昨日", "の", "。"};
/* 会社に 傘を 忘れた: the example in the paper. */
static const TreeSpan PAPER_SENTENCE = {(const uint32_t[]){0, 1, 2, 3, 4}, (const uint32_t[]){0, 2, 0, 1, LINK_ROOT},
                                        5};
/* 昨日 会社の 赤い 傘を 忘れた。 */
static const TreeSpan NESTED_SENTENCE = {(const uint32_t[]){6, 0, 7, 5, 2, 3, 4, 8},
                                         (const uint32_t[]){4, 0, 2, 1, 0, 1, 0, LINK_ROOT}, 8};

static Matrix create_random_embeddings()
{
    static const uint64_t word_hashes[WORD_COUNT] = {1, 2, 3, 4, 5, 6, 7, 8, 9};
    static const float zeros[WORD_COUNT * DIM] = {};
    static const uint8_t is_known[WORD_COUNT] = {};
    return unit_embeddings_new(
        &(InitialEmbeddings){matrix_wrap_array(zeros, WORD_COUNT, DIM), is_known, word_hashes, 1}, 1);
}

/* Appends the subtree at `node_index` to `text` in bracket notation. */
static void format_subtree(const Composition *composition, uint32_t node_index, GString *text)
{
    const CompositionNode *node = composition_get_node(composition, node_index);
    if (!node->height) {
        g_string_append(text, WORDS[node->word_id]);
        return;
    }
    format_subtree(composition, node->left_index, g_string_append_c(text, '('));
    format_subtree(composition, node->right_index, g_string_append_c(text, ' '));
    g_string_append_c(text, ')');
}

static void assert_units(const Composition *composition, SyntacticUnit unit, const char *expected)
{
    g_autoptr(GString) text = g_string_new("");
    const GArray *node_indices = composition->unit_nodes[unit];
    for (size_t i = 0; i < node_indices->len; i++)
        format_subtree(composition, g_array_index(node_indices, uint32_t, i), g_string_append(text, i ? ", " : ""));
    assert_string_equal(text->str, expected);
}

TEST(test_composition_matches_published_example)
{
    g_autoptr(Composition) composition = composition_new();
    composition_add_span(composition, PAPER_SENTENCE);
    assert_units(composition, SYNTACTIC_UNIT_BUNSETSU, "(会社 に), (傘 を), 忘れた");
    assert_units(composition, SYNTACTIC_UNIT_PREDICATE_ARGUMENT, "((会社 に) 忘れた), ((傘 を) 忘れた)");
    assert_units(composition, SYNTACTIC_UNIT_SENTENCE, "((会社 に) ((傘 を) 忘れた))");
    assert_int_equal(composition->nodes->len, 5 + 5); /* the node (傘を 忘れた) is shared */
}

TEST(test_composition_completes_dependent_before_attaching_it)
{
    g_autoptr(Composition) composition = composition_new();
    composition_add_span(composition, NESTED_SENTENCE);
    assert_units(composition, SYNTACTIC_UNIT_PREDICATE_ARGUMENT,
                 "(昨日 (忘れた 。)), (((会社 の) (赤い (傘 を))) (忘れた 。))");
    assert_units(composition, SYNTACTIC_UNIT_SENTENCE, "(昨日 (((会社 の) (赤い (傘 を))) (忘れた 。)))");
}

TEST(test_composition_joins_sentences_from_left_to_right)
{
    g_autoptr(Composition) composition = composition_new();
    g_autoptr(GString) text = g_string_new("");
    TreeSpan span = {(uint32_t[]){0, 2, 6}, (uint32_t[]){LINK_ROOT, LINK_ROOT, LINK_ROOT}, 3};
    format_subtree(composition, composition_add_span(composition, span), text);
    assert_string_equal(text->str, "((会社 傘) 昨日)");
}

/* An independent, recursive implementation of the autoencoder in double precision. */
typedef struct ReferenceAutoencoder {
    const Composition *composition;
    Matrix embeddings;
    const double *parameters;
} ReferenceAutoencoder;

/* output = unit(tanh([input; 1] weights)), where the rows of `weights` are `stride` apart. */
static void apply_reference_layer(const double *input, size_t input_count, const double *weights, size_t stride,
                                  double *output)
{
    double sum_of_squares = 0;
    for (size_t j = 0; j < DIM; j++) {
        double sum = weights[input_count * stride + j];
        for (size_t i = 0; i < input_count; i++)
            sum += input[i] * weights[i * stride + j];
        output[j] = tanh(sum);
        sum_of_squares += output[j] * output[j];
    }
    for (size_t j = 0; j < DIM; j++)
        output[j] /= sqrt(sum_of_squares);
}

static void encode_node(ReferenceAutoencoder reference, uint32_t node_index, double *vector)
{
    const CompositionNode *node = composition_get_node(reference.composition, node_index);
    if (!node->height) {
        for (size_t i = 0; i < DIM; i++)
            vector[i] = matrix_get_row(reference.embeddings, node->word_id)[i];
        return;
    }
    double children[2 * DIM];
    encode_node(reference, node->left_index, children);
    encode_node(reference, node->right_index, children + DIM);
    apply_reference_layer(children, 2 * DIM, reference.parameters, DIM, vector);
}

/* Returns the reconstruction loss of `vector` over the subtree at `node_index`. */
static double unfold_node(ReferenceAutoencoder reference, uint32_t node_index, const double *vector)
{
    const CompositionNode *node = composition_get_node(reference.composition, node_index);
    double loss = 0, child[DIM];
    for (size_t i = 0; i < DIM && !node->height; i++)
        loss += pow(vector[i] - matrix_get_row(reference.embeddings, node->word_id)[i], 2);
    for (size_t side = 0; side < 2 && node->height; side++) {
        apply_reference_layer(vector, DIM, reference.parameters + ENCODER_PARAMETER_COUNT + side * DIM, 2 * DIM, child);
        loss += unfold_node(reference, side ? node->right_index : node->left_index, child);
    }
    return loss;
}

static double compute_reference_loss(ReferenceAutoencoder reference)
{
    double loss = 0, vector[DIM];
    for (uint32_t node_index = 0; node_index < reference.composition->nodes->len; node_index++) {
        encode_node(reference, node_index, vector);
        loss += unfold_node(reference, node_index, vector);
    }
    return loss;
}

TEST(test_gradient_matches_finite_differences_on_nested_trees)
{
    Matrix embeddings = create_random_embeddings();
    g_autoptr(Composition) composition = composition_new();
    composition_add_span(composition, NESTED_SENTENCE);
    composition_add_span(composition, PAPER_SENTENCE);
    for (const Kernels *const *kernel_set = kernels_list_supported(); *kernel_set; kernel_set++) {
        kernels = **kernel_set;
        g_autoptr(Autoencoder) autoencoder = autoencoder_new(embeddings, 7);
        assert_int_equal(autoencoder->parameter_count, PARAMETER_COUNT);
        double parameters[PARAMETER_COUNT];
        for (size_t i = 0; i < PARAMETER_COUNT; i++)
            parameters[i] = autoencoder->parameters[i];
        ReferenceAutoencoder reference = {composition, embeddings, parameters};
        assert_near(autoencoder_compute_loss(autoencoder, composition, 1), compute_reference_loss(reference), 1e-3);
        for (size_t i = 0; i < PARAMETER_COUNT; i++) {
            parameters[i] += FINITE_DIFFERENCE_STEP;
            double upper_loss = compute_reference_loss(reference);
            parameters[i] -= 2 * FINITE_DIFFERENCE_STEP;
            double derivative = (upper_loss - compute_reference_loss(reference)) / (2 * FINITE_DIFFERENCE_STEP);
            parameters[i] = autoencoder->parameters[i];
            assert_near(autoencoder->gradient[i], derivative, 1e-3 + 1e-4 * fabs(derivative));
        }
    }
    g_free(embeddings.data);
}

TEST(test_training_reduces_loss)
{
    constexpr size_t EPOCH_COUNT = 200;
    Matrix embeddings = create_random_embeddings();
    g_autoptr(Autoencoder) autoencoder = autoencoder_new(embeddings, 1);
    AutoencoderSchedule schedule = {.epoch_count = EPOCH_COUNT, .batch_size = 2, .learning_rate = 0.01, .seed = 1};
    double losses[EPOCH_COUNT];
    autoencoder_train(autoencoder, (TreeSpan[]){PAPER_SENTENCE, NESTED_SENTENCE}, 2, schedule, losses);
    assert_true(losses[EPOCH_COUNT - 1] < losses[0] / 3);
    g_free(embeddings.data);
}

/* The vectors have one element, so the dot product of rows[i] and columns[j] is their product. */
static void assert_pooled(const float *rows, size_t row_count, const float *columns, size_t column_count,
                          const float *row_maxima, const float *column_maxima)
{
    g_autoptr(GPtrArray) row_vectors = g_ptr_array_new();
    g_autoptr(GPtrArray) column_vectors = g_ptr_array_new();
    for (size_t i = 0; i < row_count; i++)
        g_ptr_array_add(row_vectors, (float *)rows + i);
    for (size_t i = 0; i < column_count; i++)
        g_ptr_array_add(column_vectors, (float *)columns + i);
    float pooled[POOLED_GRID_SIZE * POOLED_GRID_SIZE];
    encoded_argument_pool_cosines(row_vectors, column_vectors, 1, pooled);
    for (size_t i = 0; i < G_N_ELEMENTS(pooled); i++)
        assert_near(pooled[i], row_maxima[i / POOLED_GRID_SIZE] * column_maxima[i % POOLED_GRID_SIZE], 0);
}

TEST(test_pooling_matches_worked_examples)
{
    const float five[] = {1, 2, 3, 4, 5}, twelve[] = {2, 1, 3, 4, 6, 5, 7, 8, 9, 10, 12, 11};
    assert_pooled(five, 5, five, 5, five, five);
    assert_pooled(twelve, 12, twelve, 9, (float[]){2, 4, 6, 8, 12}, (float[]){2, 1, 3, 4, 9});
    /* Three vectors are repeated as 1 1 2 2 3 3, four as 1 1 2 2 3 3 4 4, and two as 1 1 1 2 2 2. */
    assert_pooled(five, 3, five, 4, (float[]){1, 1, 2, 2, 3}, (float[]){1, 1, 2, 2, 4});
    assert_pooled((float[]){-3}, 1, five, 2, (float[]){-3, -3, -3, -3, -3}, (float[]){1, 1, 1, 2, 2});
}

TEST(test_mean_difference_averages_all_subsentence_vector_pairs)
{
    Matrix embeddings = create_random_embeddings();
    g_autoptr(Autoencoder) autoencoder = autoencoder_new(embeddings, 1);
    g_autoptr(EncodedArgument) first = encoded_argument_new(embeddings, autoencoder->encoder_weights);
    g_autoptr(EncodedArgument) second = encoded_argument_new(embeddings, autoencoder->encoder_weights);
    encoded_argument_set_span(first, PAPER_SENTENCE);
    encoded_argument_set_span(second, NESTED_SENTENCE);
    assert_int_equal(first->vectors->len, 5 + 3 + 2 + 1);
    float difference[DIM];
    encoded_argument_compute_mean_difference(first, second, difference);
    size_t first_count = 5 + 3 + 2, second_count = 8 + 5 + 2;
    for (size_t k = 0; k < DIM; k++) {
        double sum = 0;
        for (size_t i = 0; i < first_count; i++)
            for (size_t j = 0; j < second_count; j++)
                sum += ((float *)first->vectors->pdata[i])[k] - ((float *)second->vectors->pdata[j])[k];
        assert_near(difference[k], sum / (double)(first_count * second_count), 1e-6);
    }
    g_free(embeddings.data);
}

int main()
{
    kernels_init();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_composition_matches_published_example),
        cmocka_unit_test(test_composition_completes_dependent_before_attaching_it),
        cmocka_unit_test(test_composition_joins_sentences_from_left_to_right),
        cmocka_unit_test(test_gradient_matches_finite_differences_on_nested_trees),
        cmocka_unit_test(test_training_reduces_loss),
        cmocka_unit_test(test_pooling_matches_worked_examples),
        cmocka_unit_test(test_mean_difference_averages_all_subsentence_vector_pairs),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
