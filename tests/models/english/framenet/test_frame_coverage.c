#include "data/corpus/corpus_source.h"
#include "models/english/framenet/frame_coverage.h"
#include "support/assertions.h"

TEST(test_coverage_counts_unknown_frames_and_rejects_a_majority)
{
    Error err;
    const char *path = write_text_file("framed.csv", "arg1,arg2,sense,frames1,frames2\n"
                                                     "it rained,we left,Contingency,Weather,Departing Typo\n");
    g_autoptr(Corpus) corpus = nullptr;
    assert_ok(corpus_read(&(CorpusSource){.path = path}, &corpus, &err));
    g_autoptr(FrameNet) framenet = framenet_new(vocabulary_new(), vocabulary_new(), nullptr, 0);
    g_autoptr(GString) summary = g_string_new("");

    vocabulary_add_word(framenet->frames, "Departing");
    assert_input_error(frame_coverage_check(corpus, framenet, summary, &err),
                       "framed.csv:2: FrameNet has no frame \"Weather\"");

    vocabulary_add_word(framenet->frames, "Weather");
    assert_ok(frame_coverage_check(corpus, framenet, summary, &err));
    assert_string_equal(summary->str, "Frames: FrameNet covers 66.7% of 3 tags; 0 of 2 arguments have no frame.\n"
                                      "  Unknown tags: 1; the first is \"Typo\" at framed.csv:2.\n");
}

int main()
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_coverage_counts_unknown_frames_and_rejects_a_majority)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
