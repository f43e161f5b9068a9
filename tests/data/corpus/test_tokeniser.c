#include "core/base/random.h"
#include "data/corpus/tokeniser.h"
#include "support/assertions.h"

TEST(test_tokeniser_splits_english_like_penn_treebank)
{
    static const char *const cases[][2] = {
        {"\u0301 cafe\u0301, Vie\u0323\u0302t か\u3099", "\u0301 café , Việt が"},
        {"Mr. O'Neill didn't pay $5,000.50 (yet).", "Mr. O'Neill did n't pay $ 5,000.50 ( yet ) ."},
        {"\"It's the U.S. firms' e-mail,\" she said...", "\" It 's the U.S. firms ' e-mail , \" she said ..."},
        {"Zoë’s café--open at 7:40?", "Zoë ’s café -- open at 7:40 ?"},
        {"See https://example.org/a?b=1.", "See https://example.org/a?b=1 ."},
        {" two\tlines\n\u00a0here ", "two lines here"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GString) text = g_string_new("");
        tokeniser_normalise_whitespace(text, cases[i][0]);
        tokeniser_split_english(text);
        assert_string_equal(text->str, cases[i][1]);
    }
}

TEST(test_tokeniser_is_lossless_and_idempotent)
{
    static const char *const fragments[] = {"it", "n't", "'s", "’",  "Mr", ".",       ",",
                                            "5",  "-",   " ",  "\"", "é",  "http://", "U"};
    Random random = random_create_stream(1, "tokenise");
    for (size_t iteration = 0; iteration < 5000; iteration++) {
        g_autoptr(GString) raw = g_string_new("");
        for (size_t i = 0; i < 8; i++)
            g_string_append(raw, fragments[random_draw_index(&random, G_N_ELEMENTS(fragments))]);
        g_autoptr(GString) tokenised = g_string_new("");
        tokeniser_normalise_whitespace(tokenised, raw->str);
        tokeniser_split_english(tokenised);
        assert_int_equal(tokeniser_count_indicators(tokenised->str).unsplit_count, 0);
        g_string_replace(tokenised, " ", "", 0);
        g_string_replace(raw, " ", "", 0);
        assert_string_equal(tokenised->str, raw->str);
    }
}

TEST(test_tokeniser_leaves_tokenised_text_unchanged)
{
    g_autoptr(GString) text = g_string_new("Well , #tags do n't split .");
    tokeniser_split_if_raw(text);
    assert_string_equal(text->str, "Well , #tags do n't split .");
    tokeniser_split_if_raw(g_string_assign(text, "Well, they don't."));
    assert_string_equal(text->str, "Well , they do n't .");
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_tokeniser_splits_english_like_penn_treebank),
        cmocka_unit_test(test_tokeniser_is_lossless_and_idempotent),
        cmocka_unit_test(test_tokeniser_leaves_tokenised_text_unchanged),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
