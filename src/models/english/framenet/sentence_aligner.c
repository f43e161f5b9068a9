/* Texts are compared by their keys: their ASCII letters and digits in lower case, which no tokeniser changes. The index
   is a suffix array of the sentences' keys, restricted to the starts of words. */
#include "models/english/framenet/sentence_aligner.h"

#include <string.h>

#include "core/base/vocabulary.h"

constexpr char UNKNOWN_WORDS_MARK = '*';     /* in a key: a run of words that open-sesame wrote as UNK */
constexpr size_t MAX_COMPARED_LENGTH = 200;  /* of a word, and in sorting; bounds the cost of repetitive text */
constexpr size_t MIN_RELIABLE_LENGTH = 16;   /* a shorter match may be accidental */
constexpr size_t MIN_LOCAL_MATCH_LENGTH = 3; /* of a match near a reliable one */
constexpr size_t LOCAL_SEARCH_WORD_COUNT = 48;

/* The start of a word in a sentence's key, or the end of that key. */
typedef struct WordBoundary {
    uint32_t sentence_index;
    uint32_t text_offset; /* in bytes of the sentence: 0 for its first word, UINT32_MAX for its end */
    size_t key_offset;    /* in SentenceAligner.keys */
} WordBoundary;

struct SentenceAligner {
    const AnnotatedText *parser_output;
    GString *keys;             /* of all sentences, each NUL-terminated */
    GArray *boundaries;        /* of WordBoundary, in text order */
    GArray *suffix_array;      /* of uint32_t: indices of word starts, sorted by the key text that follows them */
    GHashTable *sentence_keys; /* a sentence's key -> the index of its first boundary */
    Vocabulary *known_words;   /* the parser's vocabulary; nullptr if it wrote no UNK */
};

/* Consecutive complete words of one sentence. */
typedef struct WordSpan {
    size_t first_index, end_index; /* of boundaries */
    size_t key_length;             /* 0 for no match */
} WordSpan;

/* Returns whether `word` is a Penn Treebank bracket, such as -LRB-. */
static bool is_bracket(const char *word, size_t length)
{
    return length == 5 && word[0] == '-' && word[4] == '-' && strchr("LRlr", word[1]) &&
           g_ascii_tolower(word[3]) == 'b';
}

static bool is_unk_token(const char *word, size_t length)
{
    return length == 3 && memcmp(word, "UNK", 3) == 0;
}

/* Advances `*cursor` to the next word and returns its length, or 0 at the end. Words end at spaces and at hyphens,
   where tokenisers differ most often. */
static size_t find_next_word(const char **cursor)
{
    for (;; ++*cursor) {
        if (**cursor == '-' && is_bracket(*cursor, strcspn(*cursor, " ")))
            *cursor += 4;
        else if (**cursor != ' ' && **cursor != '-')
            return strcspn(*cursor, " -");
    }
}

static void append_word_key(GString *key, const char *word, size_t length, bool is_unknown)
{
    if (is_unknown) {
        if (key->len == 0 || key->str[key->len - 1] != UNKNOWN_WORDS_MARK)
            g_string_append_c(key, UNKNOWN_WORDS_MARK);
        return;
    }
    for (size_t i = 0; i < MIN(length, MAX_COMPARED_LENGTH); i++)
        if (g_ascii_isalnum(word[i]))
            g_string_append_c(key, g_ascii_tolower(word[i]));
}

/* Returns whether the sentence contains an UNK token. */
static bool index_sentence(SentenceAligner *aligner, uint32_t sentence_index)
{
    const char *text = annotated_text_get_sentence(aligner->parser_output, sentence_index)->text, *word = text;
    bool is_open_sesame = aligner->parser_output->is_sparse, has_unknown_word = false;
    GString *keys = aligner->keys;
    size_t first_key_offset = keys->len;
    for (size_t length; (length = find_next_word(&word)); word += length) {
        WordBoundary boundary = {sentence_index, keys->len == first_key_offset ? 0 : (uint32_t)(word - text),
                                 keys->len};
        bool is_unknown = is_open_sesame && is_unk_token(word, length);
        has_unknown_word |= is_unknown;
        append_word_key(keys, word, length, is_unknown);
        if (keys->len > boundary.key_offset)
            g_array_append_val(aligner->boundaries, boundary);
        if (is_open_sesame) {
            g_autofree char *lower_case_word = g_utf8_strdown(word, (gssize)length);
            vocabulary_add_word(aligner->known_words, lower_case_word);
        }
    }
    g_array_append_vals(aligner->boundaries, &(WordBoundary){sentence_index, UINT32_MAX, keys->len}, 1);
    g_string_append_c(keys, '\0');
    return has_unknown_word;
}

static const WordBoundary *get_boundary(const SentenceAligner *aligner, size_t boundary_index)
{
    return &g_array_index(aligner->boundaries, WordBoundary, boundary_index);
}

/* Returns the rest of the sentence's key from a boundary. */
static const char *get_suffix(const SentenceAligner *aligner, size_t boundary_index)
{
    return aligner->keys->str + get_boundary(aligner, boundary_index)->key_offset;
}

static int compare_by_suffix(const void *a, const void *b, void *aligner)
{
    return strncmp(get_suffix(aligner, *(const uint32_t *)a), get_suffix(aligner, *(const uint32_t *)b),
                   MAX_COMPARED_LENGTH);
}

SentenceAligner *sentence_aligner_new(const AnnotatedText *parser_output)
{
    SentenceAligner *aligner = g_new(SentenceAligner, 1);
    *aligner = (SentenceAligner){.parser_output = parser_output,
                                 .keys = g_string_new(""),
                                 .boundaries = g_array_new(false, false, sizeof(WordBoundary)),
                                 .suffix_array = g_array_new(false, false, sizeof(uint32_t)),
                                 .sentence_keys = g_hash_table_new(g_str_hash, g_str_equal),
                                 .known_words = vocabulary_new()};
    bool has_unknown_word = false;
    for (uint32_t i = 0; i < parser_output->sentences->len; i++)
        has_unknown_word |= index_sentence(aligner, i);
    if (!has_unknown_word)
        g_clear_pointer(&aligner->known_words, vocabulary_free);
    for (uint32_t i = 0; i < aligner->boundaries->len; i++) {
        char *suffix = (char *)get_suffix(aligner, i);
        if (*suffix)
            g_array_append_val(aligner->suffix_array, i);
        if (get_boundary(aligner, i)->text_offset == 0 && !g_hash_table_contains(aligner->sentence_keys, suffix))
            g_hash_table_insert(aligner->sentence_keys, suffix, GUINT_TO_POINTER(i));
    }
    g_array_sort_with_data(aligner->suffix_array, compare_by_suffix, aligner);
    return aligner;
}

void sentence_aligner_free(SentenceAligner *aligner)
{
    if (!aligner)
        return;
    g_string_free(aligner->keys, true);
    g_array_unref(aligner->boundaries);
    g_array_unref(aligner->suffix_array);
    g_hash_table_unref(aligner->sentence_keys);
    vocabulary_free(aligner->known_words);
    g_free(aligner);
}

/* Returns the longest span from boundary `first_index` whose key is a prefix of `key` of at most `max_length` bytes. */
static WordSpan match_span(const SentenceAligner *aligner, size_t first_index, const char *key, size_t max_length)
{
    const char *suffix = get_suffix(aligner, first_index);
    size_t common_length = 0, end_index = first_index;
    while (common_length < max_length && key[common_length] && key[common_length] == suffix[common_length])
        common_length++;
    while (*get_suffix(aligner, end_index) && get_suffix(aligner, end_index + 1) <= suffix + common_length)
        end_index++;
    return (WordSpan){first_index, end_index, (size_t)(get_suffix(aligner, end_index) - suffix)};
}

/* Returns the longest span whose key is a prefix of `key`. It is near the insertion point of `key` in the suffix
   array. */
static WordSpan find_longest_span(const SentenceAligner *aligner, const char *key)
{
    const uint32_t *suffix_array = (uint32_t *)aligner->suffix_array->data;
    size_t low = 0, suffix_count = aligner->suffix_array->len;
    for (size_t high = suffix_count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (strncmp(get_suffix(aligner, suffix_array[middle]), key, MAX_COMPARED_LENGTH) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    /* The adjacent suffix may have a longer common prefix that ends inside a word. For a short key, many do (so, some,
       soon), so the search then continues through the suffixes that start with the key. */
    constexpr size_t SEARCH_RADIUS = 4;
    constexpr size_t MAX_CANDIDATE_COUNT = 2000;
    size_t prefix_length = strnlen(key, MIN_RELIABLE_LENGTH), end = MIN(low + MAX_CANDIDATE_COUNT, suffix_count);
    WordSpan best = {};
    for (size_t i = low - MIN(low, SEARCH_RADIUS); i < end && key[best.key_length]; i++) {
        if (i >= low + SEARCH_RADIUS &&
            (key[prefix_length] || strncmp(get_suffix(aligner, suffix_array[i]), key, prefix_length) != 0))
            break;
        WordSpan span = match_span(aligner, suffix_array[i], key, SIZE_MAX);
        best = span.key_length > best.key_length ? span : best;
    }
    return best;
}

static void append_span_frames(const SentenceAligner *aligner, WordSpan span, GString *frame_names)
{
    const WordBoundary *first = get_boundary(aligner, span.first_index), *end = get_boundary(aligner, span.end_index);
    const GArray *targets = annotated_text_get_sentence(aligner->parser_output, first->sentence_index)->targets;
    for (size_t i = 0; i < targets->len; i++) {
        const SpanAnnotation *target = &g_array_index(targets, SpanAnnotation, i);
        if (target->start >= first->text_offset && target->start < end->text_offset) {
            g_string_append(frame_names, target->label);
            g_string_append_c(frame_names, ' ');
        }
    }
}

/* open-sesame replaces a word by UNK at every occurrence or at none, so a word absent from its output is unknown. */
static bool is_unknown_word(const SentenceAligner *aligner, const char *word, size_t length)
{
    if (!aligner->known_words)
        return false;
    g_autofree char *lower_case_word = g_utf8_strdown(word, (gssize)length);
    return vocabulary_find_word(aligner->known_words, lower_case_word) == VOCABULARY_ABSENT;
}

/* The state of matching an argument's key from left to right. */
typedef struct KeyMatcher {
    const SentenceAligner *aligner;
    const char *key;
    size_t offset;         /* the first byte of `key` that is neither matched nor skipped */
    size_t matched_length; /* the matched bytes before `offset` */
    GString *frame_names;
} KeyMatcher;

static void accept_span(KeyMatcher *matcher, WordSpan span)
{
    append_span_frames(matcher->aligner, span, matcher->frame_names);
    matcher->offset += span.key_length;
    matcher->matched_length += span.key_length;
}

/* Replaces `*best` by any longer match that starts at a boundary in [first_index, end_index). */
static void search_boundaries(const KeyMatcher *matcher, size_t first_index, size_t end_index, size_t max_length,
                              WordSpan *best)
{
    for (size_t i = first_index; i < MIN(end_index, matcher->aligner->boundaries->len); i++) {
        WordSpan span = match_span(matcher->aligner, i, matcher->key + matcher->offset, max_length);
        *best = span.key_length > best->key_length ? span : *best;
    }
}

/* Matches the key up to `end_offset`, between the reliable spans `previous` and `next`; either may be empty. That text
   is too short for a global search, so only the words near those spans are searched. */
static void match_gap(KeyMatcher *matcher, WordSpan previous, WordSpan next, size_t end_offset)
{
    while (matcher->offset < end_offset && (previous.key_length || next.key_length)) {
        size_t max_length = end_offset - matcher->offset;
        WordSpan best = {};
        if (previous.key_length)
            search_boundaries(matcher, previous.end_index, previous.end_index + LOCAL_SEARCH_WORD_COUNT, max_length,
                              &best);
        search_boundaries(matcher, next.first_index - MIN(next.first_index, LOCAL_SEARCH_WORD_COUNT), next.first_index,
                          max_length, &best);
        if (best.key_length >= MIN_LOCAL_MATCH_LENGTH)
            accept_span(matcher, best);
        else
            matcher->offset++;
    }
    matcher->offset = end_offset;
}

static bool is_at_sentence_start(const SentenceAligner *aligner, WordSpan span)
{
    return get_boundary(aligner, span.first_index)->text_offset == 0;
}

static bool is_at_sentence_end(const SentenceAligner *aligner, WordSpan span)
{
    return !*get_suffix(aligner, span.end_index);
}

/* A short span is reliable only if each of its ends is an end of the argument or of a sentence. */
static bool is_reliable(const SentenceAligner *aligner, WordSpan span, bool is_at_key_start, bool is_at_key_end)
{
    if (span.key_length == 0 || span.key_length >= MIN_RELIABLE_LENGTH)
        return span.key_length > 0;
    return (is_at_key_start || is_at_sentence_start(aligner, span)) &&
           (is_at_key_end || is_at_sentence_end(aligner, span));
}

/* Appends the frames of the spans that match parts of `key`. Returns whether they cover three quarters of it or, for a
   parser that omits sentences, include a complete sentence. */
static bool match_key(const SentenceAligner *aligner, const GString *key, GString *frame_names)
{
    KeyMatcher matcher = {.aligner = aligner, .key = key->str, .frame_names = frame_names};
    WordSpan previous = {};
    bool has_complete_sentence = false;
    for (size_t offset = 0; offset < key->len; offset = MAX(offset + 1, matcher.offset)) {
        WordSpan span = find_longest_span(aligner, key->str + offset);
        if (!is_reliable(aligner, span, offset == 0, offset + span.key_length == key->len))
            continue;
        match_gap(&matcher, previous, span, offset);
        accept_span(&matcher, span);
        previous = span;
        has_complete_sentence |= span.key_length >= MIN_RELIABLE_LENGTH / 2 && is_at_sentence_start(aligner, span) &&
                                 is_at_sentence_end(aligner, span);
    }
    match_gap(&matcher, previous, (WordSpan){}, key->len);
    return 4 * matcher.matched_length >= 3 * key->len || (has_complete_sentence && aligner->parser_output->is_sparse);
}

AlignmentStatus sentence_aligner_append_frames(const SentenceAligner *aligner, const char *argument,
                                               GString *frame_names)
{
    g_autoptr(GString) key = g_string_new("");
    const char *word = argument;
    for (size_t length; (length = find_next_word(&word)); word += length)
        append_word_key(key, word, length, is_unknown_word(aligner, word, length));
    if (key->len == 0)
        return ALIGNMENT_NO_WORDS;
    if (key->len == 1 && key->str[0] == UNKNOWN_WORDS_MARK)
        return ALIGNMENT_NOT_FOUND;
    void *first_index;
    if (g_hash_table_lookup_extended(aligner->sentence_keys, key->str, nullptr, &first_index)) {
        append_span_frames(aligner, match_span(aligner, GPOINTER_TO_UINT(first_index), key->str, SIZE_MAX),
                           frame_names);
        return ALIGNMENT_FOUND;
    }
    size_t original_length = frame_names->len;
    if (match_key(aligner, key, frame_names))
        return ALIGNMENT_FOUND;
    g_string_truncate(frame_names, original_length);
    return ALIGNMENT_NOT_FOUND;
}
