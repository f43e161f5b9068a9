#include "data/corpus/corpus.h"

#include <string.h>

#include "core/base/hash.h"
#include "data/corpus/tokeniser.h"

const char *split_get_name(Split split)
{
    static const char *const NAMES[] = {
        [SPLIT_TRAIN] = "train", [SPLIT_DEV] = "dev", [SPLIT_TEST] = "test", [SPLIT_NONE] = ""};
    return NAMES[split];
}

Corpus *corpus_new(const char *path)
{
    GStringChunk *strings = g_string_chunk_new(1 << 16);
    Corpus *corpus = g_new(Corpus, 1);
    *corpus = (Corpus){.path = g_string_chunk_insert(strings, path),
                       .conventions = "",
                       .classes = string_list_intern((const char *[]){nullptr}),
                       .skipped = g_array_new(false, false, sizeof(SkippedPairs)),
                       .strings = strings};
    return corpus;
}

Corpus *corpus_copy_pairs(const Corpus *corpus)
{
    Corpus *copy = g_memdup2(corpus, sizeof *corpus);
    copy->pairs = g_memdup2(corpus->pairs, corpus->pair_count * sizeof *corpus->pairs);
    copy->skipped = g_array_copy(corpus->skipped);
    copy->strings = g_string_chunk_new(1 << 16);
    return copy;
}

void corpus_free(Corpus *corpus)
{
    if (!corpus)
        return;
    g_free(corpus->pairs);
    g_array_unref(corpus->skipped);
    g_string_chunk_free(corpus->strings);
    g_free(corpus);
}

/* `text` contains words separated by single spaces. */
static size_t count_words(const char *text)
{
    size_t word_count = *text != '\0';
    for (; *text; text++)
        word_count += *text == ' ';
    return word_count;
}

static Status set_size_error(const Pair *pair, size_t side, size_t limit, const char *unit, Error *err)
{
    return INPUT_ERROR(err, "%s:%zu: argument %zu exceeds the limit of %zu %s; shorten it or remove the pair",
                       pair->file, pair->line, side + 1, limit, unit);
}

Status pair_check_size(const Pair *pair, Error *err)
{
    for (size_t side = 0; side < 2; side++) {
        size_t byte_count = strlen(pair->text[side]);
        if (byte_count > ARGUMENT_MAX_BYTES)
            return set_size_error(pair, side, ARGUMENT_MAX_BYTES, "bytes", err);
        if (byte_count > ARGUMENT_MAX_TOKEN_COUNT && count_words(pair->text[side]) > ARGUMENT_MAX_TOKEN_COUNT)
            return set_size_error(pair, side, ARGUMENT_MAX_TOKEN_COUNT, "tokens", err);
        if (count_words(pair->frames[side]) > ARGUMENT_MAX_FRAME_COUNT)
            return set_size_error(pair, side, ARGUMENT_MAX_FRAME_COUNT, "frames", err);
    }
    return STATUS_OK;
}

void pair_append_extra_field(const Pair *pair, size_t column_index, GString *output)
{
    const char *field = pair->extra_fields;
    for (; column_index > 0; column_index--)
        field = strchr(field, '\t') + 1;
    g_string_append_len(output, field, (gssize)strcspn(field, "\t"));
}

static const char *tokenise_text(Corpus *corpus, const char *text)
{
    g_autoptr(GString) tokens = g_string_new(text);
    tokeniser_split_english(tokens);
    return strcmp(tokens->str, text) == 0 ? text : g_string_chunk_insert(corpus->strings, tokens->str);
}

Status corpus_tokenise_pair(Corpus *corpus, Pair *pair, Error *err)
{
    for (size_t side = 0; side < 2; side++) {
        pair->text[side] = tokenise_text(corpus, pair->text[side]);
        if (*pair->sentences[side])
            pair->sentences[side] = tokenise_text(corpus, pair->sentences[side]);
    }
    return pair_check_size(pair, err);
}

static guint hash_pair_texts(const void *key)
{
    const Pair *pair = key;
    return (guint)hash_add_string(hash_add_string(0, pair->text[0]), pair->text[1]);
}

static gboolean have_equal_texts(const void *key_a, const void *key_b)
{
    const Pair *a = key_a, *b = key_b;
    return strcmp(a->text[0], b->text[0]) == 0 && strcmp(a->text[1], b->text[1]) == 0;
}

uint32_t *corpus_find_duplicates(const Corpus *corpus)
{
    uint32_t *first_indices = g_new(uint32_t, corpus->pair_count + 1);
    g_autoptr(GHashTable) distinct_pairs = g_hash_table_new(hash_pair_texts, have_equal_texts);
    for (size_t i = 0; i < corpus->pair_count; i++) {
        Pair *first = g_hash_table_lookup(distinct_pairs, &corpus->pairs[i]);
        if (!first) {
            first = &corpus->pairs[i];
            g_hash_table_add(distinct_pairs, first);
        }
        first_indices[i] = (uint32_t)(first - corpus->pairs);
    }
    return first_indices;
}

static SkippedPairs *get_skipped_pairs(const Corpus *corpus, size_t index)
{
    return &g_array_index(corpus->skipped, SkippedPairs, index);
}

void corpus_add_skipped_pairs(Corpus *corpus, SkippedPairs skipped)
{
    for (size_t i = 0; i < corpus->skipped->len; i++) {
        if (strcmp(get_skipped_pairs(corpus, i)->reason, skipped.reason) == 0) {
            get_skipped_pairs(corpus, i)->pair_count += skipped.pair_count;
            return;
        }
    }
    skipped.reason = g_string_chunk_insert(corpus->strings, skipped.reason);
    if (skipped.first_location)
        skipped.first_location = g_string_chunk_insert(corpus->strings, skipped.first_location);
    g_array_append_val(corpus->skipped, skipped);
}

size_t corpus_count_skipped_pairs(const Corpus *corpus)
{
    size_t pair_count = 0;
    for (size_t i = 0; i < corpus->skipped->len; i++)
        pair_count += get_skipped_pairs(corpus, i)->pair_count;
    return pair_count;
}

void corpus_append_skip_reasons(const Corpus *corpus, GString *output)
{
    for (size_t i = 0; i < corpus->skipped->len; i++) {
        const SkippedPairs *skipped = get_skipped_pairs(corpus, i);
        g_string_append_printf(output, "%s%zu because %s", i ? "; " : "", skipped->pair_count, skipped->reason);
        if (skipped->first_location)
            g_string_append_printf(output, " (%s%s)", skipped->pair_count > 1 ? "first at " : "",
                                   skipped->first_location);
    }
}

void corpus_log_skipped_pairs(const Corpus *corpus)
{
    g_autoptr(GString) reasons = g_string_new("");
    corpus_append_skip_reasons(corpus, reasons);
    if (reasons->len)
        log_notice("%s: skipped %s", corpus->path, reasons->str);
}
