#include "data/corpus/corpus_source.h"
#include "discosweep/corpus.h"
#include "support/assertions.h"

TEST(test_split_files_are_combined_into_one_corpus)
{
    Error err;
    g_autoptr(Corpus) corpus = nullptr;
    const char *train_path = write_text_file("first.csv", "id,arg1,arg2,sense\n1,a,b,Temporal\n2,c,d,Expansion\n");
    const char *test_path = write_text_file("second.csv", "id,arg1,arg2,sense,split\n1,c,d,Expansion,train\n");
    assert_ok(corpus_read(&(CorpusSource){.split_paths = {train_path, nullptr, test_path}}, &corpus, &err));
    assert_int_equal(corpus->pair_count, 3);
    assert_int_equal(corpus->pairs[2].split, SPLIT_TEST);
    assert_string_equal(corpus->pairs[0].id, "train-1");
    assert_string_equal(corpus->pairs[2].id, "test-1");
    g_autofree uint32_t *first_indices = corpus_find_duplicates(corpus);
    assert_memory_equal(first_indices, ((uint32_t[]){0, 1, 1}), 3 * sizeof *first_indices);
}

TEST(test_corpus_is_rejected_if_only_one_file_has_frames)
{
    Error err;
    Corpus *corpus;
    CorpusSource source = {
        .split_paths = {write_text_file("framed.csv", "arg1,arg2,sense,frames1,frames2\na,b,Temporal,Weather,\n"),
                        write_text_file("plain.csv", "arg1,arg2,sense\na,b,Temporal\n")}};
    assert_input_error(corpus_read(&source, &corpus, &err), "plain.csv: the file has no frames but framed.csv does");
}

TEST(test_skipped_pairs_are_accumulated_by_reason)
{
    g_autoptr(Corpus) corpus = corpus_new("pairs.csv");
    corpus_add_skipped_pairs(corpus, (SkippedPairs){"there is no sense", 1, "pairs.csv:2"});
    corpus_add_skipped_pairs(corpus, (SkippedPairs){"the text is masked", 3, nullptr});
    corpus_add_skipped_pairs(corpus, (SkippedPairs){"there is no sense", 1, "pairs.csv:9"});
    assert_int_equal(corpus_count_skipped_pairs(corpus), 5);
    g_autoptr(GString) reasons = g_string_new("");
    corpus_append_skip_reasons(corpus, reasons);
    assert_string_equal(reasons->str,
                        "2 because there is no sense (first at pairs.csv:2); 3 because the text is masked");
}

TEST(test_public_api_returns_pairs_and_validates_options)
{
    Error err;
    DiscosweepCorpus *corpus;
    DiscosweepCorpusOption option = {"classes", "yes,no"};
    const char *path = write_text_file("custom.csv", "arg1,arg2,sense\nReally?,It is.,YES\n");
    DiscosweepCorpusSource source = {path, &option, 1, false};
    assert_ok(discosweep_corpus_read(&source, &corpus, &err));
    assert_int_equal(discosweep_corpus_count(corpus), 1);
    DiscosweepPair pair = discosweep_corpus_pair(corpus, 0);
    assert_string_equal(pair.arg2, "It is .");
    assert_string_equal(pair.sense, "yes");
    assert_string_equal(pair.split, "");
    discosweep_corpus_free(corpus);
    option.name = "clases";
    assert_input_error(discosweep_corpus_read(&source, &corpus, &err), "\"clases\" is not an option");
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_split_files_are_combined_into_one_corpus),
        cmocka_unit_test(test_corpus_is_rejected_if_only_one_file_has_frames),
        cmocka_unit_test(test_skipped_pairs_are_accumulated_by_reason),
        cmocka_unit_test(test_public_api_returns_pairs_and_validates_options),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
