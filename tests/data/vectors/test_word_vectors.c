#include "data/vectors/word_vectors.h"
#include "support/assertions.h"

TEST(test_coverage_is_reported_by_token_and_by_type)
{
    Error err;
    g_autoptr(GString) summary = g_string_new("");
    WordVectors vectors = {.word_count = 2, .dim = 4, .has_vector = (uint8_t[]){1, 0}};
    assert_ok(word_vectors_check_coverage(&vectors, "v.bin", (uint32_t[]){0, 0, 0, 1}, 4, summary, &err));
    assert_string_equal(summary->str, "Vectors: v.bin (4 dimensions) covers 75.0% of 4 tokens and 50.0% of 2 types.\n");
    assert_input_error(word_vectors_check_coverage(&vectors, "v.bin", (uint32_t[]){1, 1}, 2, summary, &err),
                       "cover only 0.0%");
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_coverage_is_reported_by_token_and_by_type),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
