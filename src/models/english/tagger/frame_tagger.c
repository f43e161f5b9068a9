#include "models/english/tagger/frame_tagger.h"

#include "core/base/array_cache.h"
#include "core/base/files.h"
#include "core/base/hash.h"
#include "core/base/string_util.h"
#include "models/english/tagger/frame_scores.h"
#include "models/english/tagger/frame_weights.h"
#include "models/english/tagger/pos_tagger.h"

/* The minimum probability of a tagged frame. It was tuned on FrameNet's training and dev documents. */
constexpr float PROBABILITY_THRESHOLD = 0.3F;

struct FrameTagger {
    FrameNet *framenet;
    Lexicon *lexicon;
    PosTagger *pos_tagger;
    float *weights; /* (FRAME_WEIGHT_COUNT) */
};

static Status read_full_text(const char *framenet_directory, AnnotatedText *text, Error *err)
{
    g_autofree char *directory = nullptr;
    TRY(framenet_require_path(framenet_directory, "fulltext", &directory, err));
    g_auto(GStrv) names = directory_list_names(directory);
    for (char **name = names; *name; name++) {
        g_autofree char *path = g_build_filename(directory, *name, nullptr);
        if (g_str_has_suffix(*name, ".xml"))
            TRY(annotated_text_read_xml(text, path, err));
    }
    annotated_text_sort_targets(text);
    for (size_t i = 0; i < text->sentences->len; i++)
        if (annotated_text_get_sentence(text, i)->targets->len > 0)
            return STATUS_OK;
    return INPUT_ERROR(err, "%s: no annotated sentence to train the frame tagger on; use a complete FrameNet release",
                       directory);
}

/* The release's example counts include the targets of the full-text annotation, which would leak the training labels.
 */
static void subtract_training_examples(LexicalUnitTable *table, const FrameNet *framenet, const AnnotatedText *text)
{
    for (size_t sentence_index = 0; sentence_index < text->sentences->len; sentence_index++) {
        const GArray *targets = annotated_text_get_sentence(text, sentence_index)->targets;
        for (size_t target_index = 0; target_index < targets->len; target_index++) {
            const SpanAnnotation *target = &g_array_index(targets, SpanAnnotation, target_index);
            uint32_t frame_index = vocabulary_find_word(framenet->frames, target->label);
            if (frame_index == VOCABULARY_ABSENT)
                continue;
            size_t unit_count;
            LexicalUnit *units = (LexicalUnit *)lexical_unit_table_get_frame_units(table, frame_index, &unit_count);
            for (size_t i = 0; i < unit_count; i++)
                if (units[i].example_count > 0 && g_strcmp0(units[i].name, target->unit_name) == 0)
                    units[i].example_count--;
        }
    }
}

static void train_models(FrameTagger *tagger, const AnnotatedText *text)
{
    size_t sentence_count = text->sentences->len;
    g_autofree TokenSequence *sequences = g_new(TokenSequence, sentence_count);
    for (size_t i = 0; i < sentence_count; i++)
        sequences[i] = lexicon_tokenise_text(tagger->lexicon, annotated_text_get_sentence(text, i)->text);
    tagger->pos_tagger = pos_tagger_train(text, sequences);
    for (size_t i = 0; i < sentence_count; i++)
        pos_tagger_tag_tokens(tagger->pos_tagger, &sequences[i]);
    tagger->weights = frame_weights_train(text, sequences);
    for (size_t i = 0; i < sentence_count; i++)
        token_sequence_clear(&sequences[i]);
}

/* Sets `*key` to the hash of the files that training reads. Returns false if its result cannot be cached. */
static bool compute_cache_key(const char *framenet_directory, uint64_t *key)
{
    *key = hash_add_string(0, "frame tagger");
    for (StringList name = STRING_LIST("frameIndex.xml", "frRelation.xml", "luIndex.xml", "fulltext"); *name; name++) {
        g_autofree char *path = g_build_filename(framenet_directory, *name, nullptr);
        if (!array_cache_hash_path(key, path))
            return false;
    }
    return true;
}

static void save_cache_entry(uint64_t key, const FrameTagger *tagger, const LexicalUnitTable *table)
{
    g_autoptr(ArrayMap) arrays = array_map_new();
    uint32_t *example_counts = array_map_allocate_array(arrays, "example_counts", ARRAY_U32, table->unit_count, 0);
    for (size_t i = 0; i < table->unit_count; i++)
        example_counts[i] = table->units[i].example_count;
    pos_tagger_link_weights(tagger->pos_tagger, arrays);
    array_map_put_array(arrays, "frame_weights", ARRAY_F32, FRAME_WEIGHT_COUNT, 0, tagger->weights);
    array_cache_save_entry(key, arrays);
}

/* Completes `tagger`, which has only its FrameNet. Returns false if the cache has no entry `key` for `table`. */
static bool load_cache_entry(uint64_t key, FrameTagger *tagger, LexicalUnitTable *table)
{
    g_autoptr(ArrayMap) arrays = array_cache_load_entry(key);
    const Array *example_counts = arrays ? array_map_find_array(arrays, "example_counts") : nullptr;
    if (!example_counts || example_counts->row_count != table->unit_count)
        return false;
    for (size_t i = 0; i < table->unit_count; i++)
        table->units[i].example_count = ((const uint32_t *)example_counts->data)[i];
    tagger->lexicon = lexicon_new(tagger->framenet, table);
    tagger->pos_tagger = pos_tagger_load(arrays);
    tagger->weights = g_memdup2(array_map_get_data(arrays, "frame_weights"), FRAME_WEIGHT_COUNT * sizeof(float));
    return true;
}

Status frame_tagger_train(const char *framenet_directory, FrameTagger **tagger, Error *err)
{
    uint64_t key, final_key;
    bool is_cacheable = compute_cache_key(framenet_directory, &key);
    g_autoptr(FrameTagger) result = g_new0(FrameTagger, 1);
    g_autoptr(LexicalUnitTable) units = nullptr;
    TRY(framenet_read(framenet_directory, &result->framenet, err));
    TRY(lexical_unit_table_read(framenet_directory, result->framenet, &units, err));
    if (!is_cacheable || !load_cache_entry(key, result, units)) {
        g_autoptr(AnnotatedText) text = annotated_text_new();
        TRY(read_full_text(framenet_directory, text, err));
        subtract_training_examples(units, result->framenet, text);
        result->lexicon = lexicon_new(result->framenet, units);
        train_models(result, text);
        /* A file may have been modified during training. */
        if (is_cacheable && compute_cache_key(framenet_directory, &final_key) && final_key == key)
            save_cache_entry(key, result, units);
    }
    *tagger = g_steal_pointer(&result);
    return STATUS_OK;
}

void frame_tagger_free(FrameTagger *tagger)
{
    if (!tagger)
        return;
    g_free(tagger->weights);
    pos_tagger_free(tagger->pos_tagger);
    lexicon_free(tagger->lexicon);
    framenet_free(tagger->framenet);
    g_free(tagger);
}

uint64_t frame_tagger_compute_hash(const FrameTagger *tagger)
{
    uint64_t hash = feature_combine(lexicon_compute_hash(tagger->lexicon), pos_tagger_compute_hash(tagger->pos_tagger));
    hash = hash_add_bytes(hash, &PROBABILITY_THRESHOLD, sizeof PROBABILITY_THRESHOLD);
    return hash_add_bytes(hash, tagger->weights, FRAME_WEIGHT_COUNT * sizeof(float));
}

/* Returns the index of the most probable match of the most probable frame. `*frame_probability` receives the sum over
   that frame's matches, such as a noun and a verb. */
static size_t find_best_match(const FrameScores *scores, float *frame_probability)
{
    size_t best_index = 0;
    *frame_probability = 0;
    for (size_t i = 0; i < scores->match_count; i++) {
        float total = 0;
        for (size_t j = 0; j < scores->match_count; j++)
            if (scores->matches[j].entry->frame_hash == scores->matches[i].entry->frame_hash)
                total += scores->scores[j].probability;
        if (total > *frame_probability ||
            (total == *frame_probability && scores->scores[i].probability > scores->scores[best_index].probability)) {
            best_index = i;
            *frame_probability = total;
        }
    }
    return best_index;
}

void frame_tagger_tag_text(const FrameTagger *tagger, const char *text, GArray *candidates)
{
    g_auto(TokenSequence) sequence = lexicon_tokenise_text(tagger->lexicon, text);
    g_autofree bool *is_covered = g_new0(bool, sequence.token_count); /* by an earlier multi-word target */
    pos_tagger_tag_tokens(tagger->pos_tagger, &sequence);
    g_array_set_size(candidates, 0);
    FrameScores scores;
    for (size_t first_index = 0; first_index < sequence.token_count; first_index++) {
        if (!frame_scores_extract_features(&scores, &sequence, first_index))
            continue;
        frame_scores_compute_probabilities(&scores, tagger->weights);
        float frame_probability;
        size_t best_index = find_best_match(&scores, &frame_probability);
        bool is_tagged = frame_probability >= PROBABILITY_THRESHOLD && !is_covered[first_index];
        for (size_t i = 0; i < scores.match_count; i++) {
            const LexiconMatch *match = &scores.matches[i];
            FrameCandidate candidate = {.start = sequence.tokens[first_index].start,
                                        .end = sequence.tokens[match->last_token_index].end,
                                        .frame_name = match->entry->frame_name,
                                        .probability = scores.scores[i].probability,
                                        .is_selected = is_tagged && i == best_index};
            g_array_append_val(candidates, candidate);
        }
        const LexiconMatch *best_match = &scores.matches[best_index];
        for (size_t i = first_index + 1 + best_match->gap_length; is_tagged && i <= best_match->last_token_index; i++)
            is_covered[i] = true;
    }
}
