#include "models/japanese/syntax/unlabelled_text.h"

#include <string.h>

#include "core/base/vocabulary.h"
#include "data/corpus/dialogue.h"
#include "models/japanese/syntax/japanese_text.h"

/* Mining removes a connective and its comma from the start of the second argument. This bounds their length. */
constexpr size_t MAX_CONNECTIVE_CHARACTERS = 8;

typedef struct DialogueFilter {
    SentenceVisitor *visit;
    void *context;
    UnlabelledCounts *counts;

    /* Sets that identify the held-out pairs. */
    Vocabulary *documents;
    Vocabulary *arg1_last_sentences;
    Vocabulary *boundaries; /* create_boundary_key of the last sentence of arg1 and the first of arg2 */
} DialogueFilter;

static char *create_boundary_key(const char *left_sentence, const char *right_sentence)
{
    return g_strconcat(left_sentence, "\t", right_sentence, nullptr);
}

static void add_held_out_pair(DialogueFilter *filter, const Pair *pair)
{
    vocabulary_add_word(filter->documents, pair->document);
    g_autoptr(GPtrArray) sentences = g_ptr_array_new_with_free_func(g_free);
    japanese_text_split_sentences(pair->text[0], sentences);
    size_t arg2_index = sentences->len;
    japanese_text_split_sentences(pair->text[1], sentences);
    if (arg2_index == 0 || arg2_index == sentences->len)
        return;
    g_autofree char *key = create_boundary_key(sentences->pdata[arg2_index - 1], sentences->pdata[arg2_index]);
    vocabulary_add_word(filter->arg1_last_sentences, sentences->pdata[arg2_index - 1]);
    vocabulary_add_word(filter->boundaries, key);
}

/* Whether two consecutive sentences are the argument boundary of a held-out pair, with or without a connective. */
static bool is_held_out_boundary(const DialogueFilter *filter, const char *left_sentence, const char *right_sentence)
{
    if (vocabulary_find_word(filter->arg1_last_sentences, left_sentence) == VOCABULARY_ABSENT)
        return false;
    const char *suffix = right_sentence;
    for (size_t skipped_count = 0; skipped_count <= MAX_CONNECTIVE_CHARACTERS && *suffix; skipped_count++) {
        g_autofree char *key = create_boundary_key(left_sentence, suffix);
        if (vocabulary_find_word(filter->boundaries, key) != VOCABULARY_ABSENT)
            return true;
        suffix = g_utf8_next_char(suffix);
    }
    return false;
}

static Status filter_dialogue(void *context, const Dialogue *dialogue, Error *err)
{
    DialogueFilter *filter = context;
    bool is_held_out = vocabulary_find_word(filter->documents, dialogue->id) != VOCABULARY_ABSENT;
    g_autoptr(GPtrArray) sentences = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < dialogue->utterance_count && !is_held_out; i++)
        japanese_text_split_sentences(dialogue->utterances[i], sentences);
    for (size_t i = 1; i < sentences->len && !is_held_out; i++)
        is_held_out = is_held_out_boundary(filter, sentences->pdata[i - 1], sentences->pdata[i]);
    filter->counts->dialogue_count++;
    filter->counts->held_out_dialogue_count += is_held_out;
    for (size_t i = 0; i < sentences->len && !is_held_out; i++) {
        if (strlen(sentences->pdata[i]) > MAX_JAPANESE_TEXT_BYTES) {
            filter->counts->too_long_sentence_count++;
            continue;
        }
        filter->counts->sentence_count++;
        Status status = filter->visit(filter->context, sentences->pdata[i], err);
        if (status != STATUS_OK) {
            error_add_prefix(err, "%s:%zu: ", dialogue->file, dialogue->line);
            return status;
        }
    }
    return STATUS_OK;
}

Status unlabelled_text_read(const char *path, const Corpus *const *corpora, HeldOutPairs held_out_pairs,
                            SentenceVisitor *visit, void *context, UnlabelledCounts *counts, Error *err)
{
    g_autoptr(Vocabulary) documents = vocabulary_new();
    g_autoptr(Vocabulary) arg1_last_sentences = vocabulary_new();
    g_autoptr(Vocabulary) boundaries = vocabulary_new();
    DialogueFilter filter = {visit, context, counts, documents, arg1_last_sentences, boundaries};
    for (; *corpora; corpora++) {
        const Corpus *corpus = *corpora;
        for (const Pair *pair = corpus->pairs; pair < corpus->pairs + corpus->pair_count; pair++)
            if (held_out_pairs == HOLD_OUT_ALL_PAIRS || !corpus->has_splits || pair->split == SPLIT_DEV ||
                pair->split == SPLIT_TEST)
                add_held_out_pair(&filter, pair);
    }
    *counts = (UnlabelledCounts){};
    return dialogue_read_all(path, filter_dialogue, &filter, err);
}

void unlabelled_text_format_counts(const UnlabelledCounts *counts, GString *summary)
{
    g_string_append_printf(summary, "%zu sentences from %zu dialogues", counts->sentence_count,
                           counts->dialogue_count - counts->held_out_dialogue_count);
    if (counts->held_out_dialogue_count)
        g_string_append_printf(summary, "; excluded %zu dialogues with held-out pairs",
                               counts->held_out_dialogue_count);
    if (counts->too_long_sentence_count)
        g_string_append_printf(summary, "; excluded %zu sentences longer than %zu bytes",
                               counts->too_long_sentence_count, MAX_JAPANESE_TEXT_BYTES);
}
