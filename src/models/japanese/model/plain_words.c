#include "models/japanese/model/plain_words.h"

#include "data/corpus/segmentation.h"

bool plain_words_are_applicable(const InputContext *context)
{
    const Corpus *corpus = input_context_get_corpus(context);
    /* Text in Han characters alone may have its own MeCab dictionary or trees. */
    bool has_analyser = corpus->is_untokenised && (input_context_find_option(context, "dictionary", nullptr) ||
                                                   input_context_find_option(context, "trees", nullptr));
    return corpus->segmentation != SEGMENTATION_JAPANESE && !has_analyser;
}

void plain_words_store_spans(const Corpus *corpus, Segmentation segmentation, Vocabulary *vocabulary, ArrayMap *arrays,
                             const char *prefix)
{
    size_t span_count = 2 * corpus->pair_count;
    g_autoptr(GArray) word_ids = g_array_new(false, false, sizeof(uint32_t));
    g_autofree uint32_t *span_starts = g_new0(uint32_t, span_count + 1);
    for (size_t i = 0; i < span_count; i++) {
        segmentation_append_words(segmentation, corpus->pairs[i / 2].text[i % 2], vocabulary, word_ids);
        span_starts[i + 1] = word_ids->len;
    }
    static_assert(LINK_INSIDE == 0);
    g_autofree uint32_t *links = g_new0(uint32_t, word_ids->len);
    for (size_t i = 1; i <= span_count; i++)
        links[span_starts[i] - 1] = LINK_ROOT;
    packed_trees_store((PackedTrees){(const uint32_t *)word_ids->data, links, span_starts, span_count}, arrays, prefix);
}
