#include "models/japanese/syntax/parser_features.h"

#include <string.h>

/* The number of zeroed words at each end of a sentence, so that context windows need no bounds checks. */
constexpr size_t PADDING_WORD_COUNT = 2;

typedef struct WordSummary {
    TagHashes tags;
    uint64_t scripts; /* of its first and last characters */
    WordRole role;
} WordSummary;

typedef struct BunsetsuSummary {
    TagHashes first_word;
    TagHashes content_word; /* the last content word */
    uint64_t suffix;        /* the inflection of content_word, and the function words that follow it */
    /* The lemma of the last word if it is a function word, or else its part of speech; and its inflection. This and
       `suffix` ignore punctuation. */
    uint64_t form;
    uint64_t punctuation;     /* the trailing punctuation other than brackets, or 0 */
    uint64_t bracket_flags;   /* 1 if it has an opening bracket, plus 2 if it has a closing one */
    uint64_t child_form;      /* of its most distant dependent so far */
    uint64_t child_form_mask; /* get_form_bit of each dependent so far */
    /* Cumulative from the start of the sentence to the end of this bunsetsu. */
    uint32_t comma_count, topic_marker_count, verb_count;
    int32_t bracket_depth;
} BunsetsuSummary;

struct SentenceTags {
    GArray *words;    /* WordSummary, with padding at both ends */
    GArray *bunsetsu; /* BunsetsuSummary, followed by a zeroed sentinel */
};

SentenceTags *sentence_tags_new()
{
    SentenceTags *tags = g_new(SentenceTags, 1);
    *tags = (SentenceTags){.words = g_array_new(false, false, sizeof(WordSummary)),
                           .bunsetsu = g_array_new(false, false, sizeof(BunsetsuSummary))};
    return tags;
}

void sentence_tags_free(SentenceTags *tags)
{
    if (!tags)
        return;
    g_array_unref(tags->words);
    g_array_unref(tags->bunsetsu);
    g_free(tags);
}

/* Returns the hash of the conjunction of `a` and `b`, which depends on their order. */
static inline uint64_t hash_pair(uint64_t a, uint64_t b)
{
    return ((a << 23 | a >> 41) ^ b) * 0x9e3779b97f4a7c15 + 1;
}

/* The feature's position in the list is hashed too, to distinguish templates that have equal values. */
static inline void add_feature(ParserFeatures *features, unsigned index_bits, uint64_t value)
{
    features->weight_indices[features->index_count] =
        (uint32_t)((value + features->index_count) * 0xbf58476d1ce4e5b9 >> (64 - index_bits));
    features->index_count++;
}

/* Returns 1 for Latin and symbols, 2 for hiragana, 3 for katakana, 4 for kanji, and 5 for anything above. */
static uint64_t classify_script(const char *utf8_character)
{
    gunichar character = g_utf8_get_char(utf8_character);
    return character < U'ぁ' ? 1 : character < U'ァ' ? 2 : character < 0x3100 ? 3 : character < 0xa000 ? 4 : 5;
}

void sentence_tags_set_words(SentenceTags *tags, const MecabTagger *tagger, const DependencyTree *tree)
{
    size_t word_count = tree->words->len;
    WordSummary *summaries = (WordSummary *)g_array_set_size(tags->words, word_count + 2 * PADDING_WORD_COUNT)->data;
    for (size_t i = 0; i < PADDING_WORD_COUNT; i++)
        summaries[i] = summaries[PADDING_WORD_COUNT + word_count + i] = (WordSummary){};
    for (size_t i = 0; i < word_count; i++) {
        const TaggedWord *word = dependency_tree_get_word(tree, i);
        uint64_t scripts =
            classify_script(word->text) * 8 + classify_script(g_utf8_prev_char(word->text + word->length));
        summaries[PADDING_WORD_COUNT + i] =
            (WordSummary){mecab_tagger_hash_tags(tagger, word), scripts, tagged_word_get_role(word)};
    }
}

static const WordSummary *get_word_summary(const SentenceTags *tags, size_t word_index)
{
    return &g_array_index(tags->words, WordSummary, PADDING_WORD_COUNT + word_index);
}

void parser_features_extract_chunk(const SentenceTags *tags, size_t word_index, ParserFeatures *features)
{
    const WordSummary *word = get_word_summary(tags, word_index);
    const TagHashes *left2 = &word[-2].tags, *left = &word[-1].tags, *current = &word->tags;
    const TagHashes *right = &word[1].tags, *right2 = &word[2].tags;
    uint64_t left_class = hash_pair(left->subpos, left->inflection);
    uint64_t class_bigram = hash_pair(left_class, current->subpos);
    const uint64_t values[] = {
        left_class,
        current->subpos,
        left->surface,
        current->surface,
        current->lemma,
        class_bigram,
        hash_pair(left->pos, current->pos),
        hash_pair(left->surface, current->subpos),
        hash_pair(left_class, current->lemma),
        hash_pair(left->surface, current->lemma),
        hash_pair(class_bigram, right->subpos),
        hash_pair(class_bigram, left2->subpos),
        hash_pair(class_bigram, hash_pair(word[-1].scripts, word->scripts)),
        hash_pair(current->surface, right->surface),
        hash_pair(left2->surface, left->surface),
        hash_pair(hash_pair(left->pos, current->subpos), right->surface),
        hash_pair(hash_pair(left2->surface, left->subpos), current->pos),
        hash_pair(hash_pair(left->surface, current->surface), right->surface),
        hash_pair(hash_pair(left2->surface, left->surface), current->lemma),
        hash_pair(hash_pair(current->subpos, right->subpos), right2->subpos),
    };
    features->index_count = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(values); i++)
        add_feature(features, CHUNK_FEATURE_BITS, values[i]);
}

static void add_punctuation(BunsetsuSummary *summary, const TaggedWord *word, const TagHashes *word_tags)
{
    bool is_opening = tagged_word_has_tag(word, "括弧始") || tagged_word_has_tag(word, "括弧開");
    bool is_closing = tagged_word_has_tag(word, "括弧終") || tagged_word_has_tag(word, "括弧閉");
    summary->bracket_depth += is_opening - is_closing;
    summary->bracket_flags |= (uint64_t)(is_opening + 2 * is_closing);
    if (!is_opening && !is_closing)
        summary->punctuation = word_tags->surface;
    summary->comma_count += tagged_word_has_tag(word, "読点");
}

static void add_content_word(BunsetsuSummary *summary, const TaggedWord *word, const TagHashes *word_tags)
{
    summary->content_word = *word_tags;
    summary->suffix = hash_pair(0, word_tags->inflection);
    summary->form = hash_pair(word_tags->pos, word_tags->inflection);
    summary->punctuation = 0;
    summary->verb_count += tagged_word_has_tag(word, "動詞");
}

static void add_function_word(BunsetsuSummary *summary, const TaggedWord *word, const TagHashes *word_tags)
{
    summary->suffix = hash_pair(summary->suffix, word_tags->surface);
    summary->form = hash_pair(word_tags->lemma, word_tags->inflection);
    summary->punctuation = 0;
    summary->topic_marker_count += word->length == strlen("は") && memcmp(word->text, "は", word->length) == 0;
}

static BunsetsuSummary summarise_bunsetsu(const SentenceTags *tags, const DependencyTree *tree, size_t bunsetsu_index,
                                          const BunsetsuSummary *previous)
{
    size_t start_index = dependency_tree_get_bunsetsu(tree, bunsetsu_index)->first_word_index;
    size_t end_index = dependency_tree_get_bunsetsu_end(tree, bunsetsu_index);
    BunsetsuSummary summary = {.first_word = get_word_summary(tags, start_index)->tags,
                               .comma_count = previous->comma_count,
                               .topic_marker_count = previous->topic_marker_count,
                               .verb_count = previous->verb_count,
                               .bracket_depth = previous->bracket_depth};
    for (size_t i = start_index; i < end_index; i++) {
        const TaggedWord *word = dependency_tree_get_word(tree, i);
        const WordSummary *word_summary = get_word_summary(tags, i);
        if (word_summary->role == WORD_ROLE_PUNCTUATION)
            add_punctuation(&summary, word, &word_summary->tags);
        else if (word_summary->role == WORD_ROLE_CONTENT)
            add_content_word(&summary, word, &word_summary->tags);
        else
            add_function_word(&summary, word, &word_summary->tags);
    }
    return summary;
}

void sentence_tags_set_bunsetsu(SentenceTags *tags, const DependencyTree *tree)
{
    size_t bunsetsu_count = tree->bunsetsu->len;
    BunsetsuSummary *summaries = (BunsetsuSummary *)g_array_set_size(tags->bunsetsu, bunsetsu_count + 1)->data;
    summaries[bunsetsu_count] = (BunsetsuSummary){};
    for (size_t i = 0; i < bunsetsu_count; i++)
        summaries[i] = summarise_bunsetsu(tags, tree, i, &summaries[i ? i - 1 : bunsetsu_count]);
}

static uint64_t get_form_bit(const BunsetsuSummary *summary)
{
    return (uint64_t)1 << (summary->form >> 58);
}

void sentence_tags_add_arc(SentenceTags *tags, size_t dependent_index, size_t head_index)
{
    BunsetsuSummary *summaries = (BunsetsuSummary *)tags->bunsetsu->data;
    summaries[head_index].child_form = summaries[dependent_index].form;
    summaries[head_index].child_form_mask |= get_form_bit(&summaries[dependent_index]);
}

void parser_features_extract_head(const SentenceTags *tags, int32_t pending_index, size_t dependent_index,
                                  size_t head_index, ParserFeatures *features)
{
    const BunsetsuSummary *summaries = (const BunsetsuSummary *)tags->bunsetsu->data;
    size_t bunsetsu_count = tags->bunsetsu->len - 1, distance = head_index - dependent_index;
    const BunsetsuSummary *dependent = &summaries[dependent_index], *head = &summaries[head_index];
    const BunsetsuSummary *before_head = head - 1, *after_head = head + 1, *last = &summaries[bunsetsu_count - 1];
    const BunsetsuSummary *pending = &summaries[pending_index < 0 ? bunsetsu_count : (size_t)pending_index];

    uint64_t dependent_form = hash_pair(dependent->form, dependent->punctuation);
    uint64_t head_form = hash_pair(head->form, head->punctuation), head_pos = head->content_word.pos;
    uint64_t distance_bin = distance < 3 ? distance : distance < 6 ? 3 : 4;
    uint64_t remaining_count = MIN(bunsetsu_count - head_index, 5);
    uint64_t intervening_flags = (before_head->comma_count > dependent->comma_count) +
                                 2 * (before_head->topic_marker_count > dependent->topic_marker_count) +
                                 4 * (before_head->verb_count > dependent->verb_count);
    uint64_t similarity_flags = (dependent->content_word.lemma == head->content_word.lemma) +
                                2 * (dependent->content_word.subpos == head->content_word.subpos) +
                                4 * (dependent->first_word.lemma == head->first_word.lemma) +
                                8 * (dependent->content_word.lemma == after_head->content_word.lemma);
    uint64_t right_context = MIN(last->verb_count - head->verb_count, 2) + 4 * (last->comma_count > head->comma_count);
    uint64_t depth_change = (uint64_t)CLAMP(before_head->bracket_depth - dependent->bracket_depth, -1, 1) +
                            4 * (head->bracket_depth != dependent->bracket_depth);

    /* The features are the cross product of these two lists. */
    const uint64_t dependent_values[] = {
        dependent_form,
        hash_pair(dependent->suffix, dependent->punctuation),
        hash_pair(dependent_form, dependent->content_word.subpos),
        hash_pair(dependent->form, dependent->content_word.lemma),
        dependent->punctuation,
    };
    const uint64_t head_values[] = {
        0,
        head->content_word.lemma,
        head->content_word.subpos,
        hash_pair(head_pos, head->punctuation),
        hash_pair(head->suffix, head->punctuation),
        hash_pair(head_form, head_pos),
        hash_pair(distance_bin, head_pos),
        hash_pair(distance_bin, head_form),
        head->first_word.lemma,
        head->first_word.subpos,
        hash_pair(intervening_flags, head_pos),
        hash_pair(similarity_flags, distance_bin > 1),
        hash_pair(remaining_count, head->form),
        hash_pair(right_context, head->form),
        hash_pair(head->form, after_head->content_word.subpos),
        hash_pair(head->form, hash_pair(after_head->form, after_head->punctuation)),
        after_head->content_word.lemma,
        hash_pair(head->child_form, head_pos),
        hash_pair(dependent->child_form, head->form),
        hash_pair(hash_pair(pending->form, pending->punctuation), head->form),
        hash_pair((head->child_form_mask & get_form_bit(dependent)) != 0, head_pos),
        hash_pair(hash_pair(dependent->bracket_flags, head->bracket_flags), depth_change),
    };
    static_assert(G_N_ELEMENTS(dependent_values) * G_N_ELEMENTS(head_values) <= MAX_PARSER_FEATURES);
    features->index_count = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(dependent_values); i++)
        for (size_t j = 0; j < G_N_ELEMENTS(head_values); j++)
            add_feature(features, HEAD_FEATURE_BITS, hash_pair(dependent_values[i], head_values[j]));
}
