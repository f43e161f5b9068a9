#include "models/english/tagger/lexicon.h"

#include <string.h>

#include "core/base/hash.h"

constexpr uint32_t MAX_GAP_LENGTH = 3;
static const WordForm EMPTY_FORM = {};

struct Lexicon {
    GArray *entries;   /* of LexiconEntry, sorted by first word */
    GHashTable *forms; /* word hash -> WordForm */
};

/* Appends one entry for each inflected form of a lexical unit. */
typedef struct LexiconEntryBuilder {
    GArray *entries;
    LexiconEntry entry;
    size_t head_index; /* the word that inflects */
} LexiconEntryBuilder;

static void add_form(void *context, const char *form, Inflection inflection)
{
    LexiconEntryBuilder *builder = context;
    builder->entry.word_hashes[builder->head_index] = hash_add_bytes(0, form, strlen(form));
    builder->entry.inflection = inflection;
    g_array_append_val(builder->entries, builder->entry);
}

/* A phrasal verb inflects its first word (takes apart), and any other unit its last (assembly lines, there were). */
static void add_unit(const LexicalUnit *unit, const char *frame_name, GArray *entries)
{
    g_auto(TokenSequence) words = token_sequence_split_text(unit->lemma);
    if (words.token_count == 0 || words.token_count > LEXICON_MAX_UNIT_WORDS)
        return;
    bool is_phrasal_verb =
        strcmp(unit->pos_tag, "v") == 0 && strchr(unit->lemma, ' ') && strcmp(unit->lemma, "there be") != 0;
    LexiconEntryBuilder builder = {
        .entries = entries,
        .entry = {.unit_hash = hash_add_string(hash_add_string(0, frame_name), unit->name),
                  .lemma_hash = hash_add_string(hash_add_string(0, unit->lemma), unit->pos_tag),
                  .pos_hash = hash_add_string(0, unit->pos_tag),
                  .frame_hash = hash_add_string(0, frame_name),
                  .frame_name = frame_name,
                  .example_count = unit->example_count,
                  .unit_id = unit->id,
                  .word_count = (uint8_t)words.token_count,
                  .is_separable = is_phrasal_verb},
        .head_index = is_phrasal_verb ? 0 : words.token_count - 1};
    for (size_t i = 0; i < words.token_count; i++)
        builder.entry.word_hashes[i] = words.tokens[i].word_hash;
    TaggerToken head = words.tokens[builder.head_index];
    g_autofree char *head_word = g_ascii_strdown(unit->lemma + head.start, head.end - head.start);
    inflection_generate_forms(head_word, unit->pos_tag, add_form, &builder);
}

/* Ties are ordered by decreasing word count, then by decreasing example count. */
static int compare_by_first_word(const void *left, const void *right)
{
    const LexiconEntry *a = left, *b = right;
    if (a->word_hashes[0] != b->word_hashes[0])
        return a->word_hashes[0] < b->word_hashes[0] ? -1 : 1;
    if (a->word_count != b->word_count)
        return b->word_count - a->word_count;
    return (a->example_count < b->example_count) - (a->example_count > b->example_count);
}

static uint32_t get_category_bit(const LexiconEntry *entry)
{
    static const char *const POS_TAGS[] = {"n", "v", "a", "adv", "prep"};
    size_t pos_index = 0;
    while (pos_index < G_N_ELEMENTS(POS_TAGS) && hash_add_string(0, POS_TAGS[pos_index]) != entry->pos_hash)
        pos_index++;
    return 1U << (pos_index * INFLECTION_COUNT + entry->inflection);
}

Lexicon *lexicon_new(const FrameNet *framenet, const LexicalUnitTable *units)
{
    Lexicon *lexicon = g_new(Lexicon, 1);
    *lexicon = (Lexicon){g_array_new(false, false, sizeof(LexiconEntry)),
                         g_hash_table_new_full(g_int64_hash, g_int64_equal, nullptr, g_free)};
    const char *const *frame_names = vocabulary_get_words(framenet->frames);
    for (size_t i = 0; i < units->unit_count; i++)
        add_unit(&units->units[i], frame_names[units->units[i].frame_index], lexicon->entries);
    g_array_sort(lexicon->entries, compare_by_first_word); /* stable */
    WordForm *form = nullptr;
    for (size_t i = 0; i < lexicon->entries->len; i++) {
        LexiconEntry *entry = &g_array_index(lexicon->entries, LexiconEntry, i);
        if (!form || form->entries->word_hashes[0] != entry->word_hashes[0]) {
            form = g_new0(WordForm, 1);
            form->entries = entry;
            g_hash_table_insert(lexicon->forms, entry->word_hashes, form);
        }
        form->entry_count++;
        if (entry->word_count == 1) {
            form->frame_hash = form->category_mask ? form->frame_hash : entry->frame_hash;
            form->category_mask |= get_category_bit(entry);
        }
    }
    return lexicon;
}

void lexicon_free(Lexicon *lexicon)
{
    if (!lexicon)
        return;
    g_hash_table_unref(lexicon->forms);
    g_array_unref(lexicon->entries);
    g_free(lexicon);
}

uint64_t lexicon_compute_hash(const Lexicon *lexicon)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < lexicon->entries->len; i++) {
        const LexiconEntry *entry = &g_array_index(lexicon->entries, LexiconEntry, i);
        hash = feature_combine(feature_combine(hash, entry->unit_hash),
                               feature_combine(entry->example_count, entry->unit_id));
        hash = hash_add_bytes(hash, entry->word_hashes, sizeof entry->word_hashes);
    }
    return hash;
}

TokenSequence lexicon_tokenise_text(const Lexicon *lexicon, const char *text)
{
    TokenSequence sequence = token_sequence_split_text(text);
    const TaggerToken *end = sequence.tokens + sequence.token_count + PADDING_TOKEN_COUNT;
    for (TaggerToken *token = sequence.tokens - PADDING_TOKEN_COUNT; token < end; token++) {
        const WordForm *form =
            token->shape == WORD_SHAPE_PADDING ? nullptr : g_hash_table_lookup(lexicon->forms, &token->word_hash);
        token->form = form ? form : &EMPTY_FORM;
    }
    return sequence;
}

/* Returns whether the tokens after `previous` are the words of `entry` after its first. */
static bool has_remaining_words(const LexiconEntry *entry, const TaggerToken *previous)
{
    for (size_t i = 1; i < entry->word_count; i++)
        if (previous[i].shape == WORD_SHAPE_PADDING || previous[i].word_hash != entry->word_hashes[i])
            return false;
    return true;
}

size_t lexicon_find_matches(const TokenSequence *sequence, size_t first_index,
                            LexiconMatch matches[static LEXICON_MAX_MATCHES])
{
    const TaggerToken *token = &sequence->tokens[first_index];
    size_t match_count = 0;
    for (size_t i = 0; i < token->form->entry_count && match_count < LEXICON_MAX_MATCHES; i++) {
        const LexiconEntry *entry = &token->form->entries[i];
        for (uint32_t gap_length = 0; gap_length <= (entry->is_separable ? MAX_GAP_LENGTH : 0); gap_length++) {
            if (gap_length > 0 && token[gap_length].shape == WORD_SHAPE_PUNCTUATION)
                break;
            if (has_remaining_words(entry, token + gap_length)) {
                matches[match_count++] =
                    (LexiconMatch){entry, gap_length, (uint32_t)first_index + gap_length + entry->word_count - 1};
                break;
            }
        }
    }
    return match_count;
}
