/* Implements include/discosweep/corpus.h. */
#include "api/corpus.h"

#include <string.h>

#include "data/corpus/corpus_option.h"
#include "data/corpus/corpus_source.h"
#include "data/corpus/corpus_summary.h"
#include "data/corpus/corpus_view.h"
#include "data/vectors/word_vectors.h"
#include "models/english/framenet/frame_coverage.h"
#include "models/english/tagger/frame_annotation.h"

const char *discosweep_corpus_option(size_t index, const char **help)
{
    const CorpusOption *option = CORPUS_OPTIONS;
    while (option->name && index-- > 0)
        option++;
    *help = option->help;
    return option->name;
}

Status discosweep_corpus_read(const DiscosweepCorpusSource *source, DiscosweepCorpus **corpus, Error *err)
{
    g_autoptr(Row) options = row_new();
    for (size_t i = 0; i < source->option_count; i++) {
        DiscosweepCorpusOption option = source->options[i];
        if (!option.value)
            continue;
        TRY(corpus_option_validate(option.name, option.value, err));
        row_set_string(options, option.name, option.value);
    }
    DiscosweepCorpus handle;
    TRY(corpus_read(&(CorpusSource){.path = source->path, .options = options, .is_unlabelled = source->unlabelled},
                    &handle.corpus, err));
    *corpus = g_memdup2(&handle, sizeof handle);
    return STATUS_OK;
}

void discosweep_corpus_free(DiscosweepCorpus *corpus)
{
    if (corpus)
        corpus_free(corpus->corpus);
    g_free(corpus);
}

Status discosweep_corpus_add_frames(DiscosweepCorpus *corpus, const char *framenet, const char *parses, Error *err)
{
    uint64_t tagger_hash;
    return frame_annotation_add_frames(corpus->corpus, framenet, parses, &tagger_hash, err);
}

size_t discosweep_corpus_count(const DiscosweepCorpus *corpus)
{
    return corpus->corpus->pair_count;
}

DiscosweepPair discosweep_corpus_pair(const DiscosweepCorpus *corpus, size_t index)
{
    const Pair *pair = &corpus->corpus->pairs[index];
    return (DiscosweepPair){.id = pair->id,
                            .doc = pair->document,
                            .split = split_get_name(pair->split),
                            .sense = pair->senses,
                            .arg1 = pair->text[0],
                            .arg2 = pair->text[1],
                            .frames1 = pair->frames[0],
                            .frames2 = pair->frames[1]};
}

void discosweep_corpus_write(const DiscosweepCorpus *corpus, FILE *out)
{
    corpus_write_table(corpus->corpus, nullptr, out);
    corpus_log_skipped_pairs(corpus->corpus);
}

static Status append_vector_coverage(const Corpus *corpus, const char *vectors_path, GString *text, Error *err)
{
    if (corpus->is_untokenised) {
        g_string_append(text, "Vectors: coverage is reported by a run, after its analyser has tokenised the text.\n");
        return STATUS_OK;
    }
    g_autoptr(Vocabulary) vocabulary = vocabulary_new();
    g_autoptr(GArray) tokens = g_array_new(false, false, sizeof(uint32_t));
    for (size_t i = 0; i < 2 * corpus->pair_count; i++) {
        g_autofree char *argument = g_strdup(corpus->pairs[i / 2].text[i % 2]);
        for (char *remainder = argument; remainder;) {
            uint32_t word_index = vocabulary_add_word(vocabulary, strsep(&remainder, " "));
            g_array_append_val(tokens, word_index);
        }
    }
    g_autoptr(WordVectors) vectors = nullptr;
    TRY(word_vectors_read(vectors_path, vocabulary, &vectors, err));
    return word_vectors_check_coverage(vectors, vectors_path, &g_array_index(tokens, uint32_t, 0), tokens->len, text,
                                       err);
}

static Status append_frame_coverage(const Corpus *corpus, const char *framenet_directory, GString *text, Error *err)
{
    g_autoptr(FrameNet) framenet = nullptr;
    TRY(framenet_read(framenet_directory, &framenet, err));
    return frame_coverage_check(corpus, framenet, text, err);
}

Status discosweep_corpus_summarise(const DiscosweepCorpus *corpus, const char *framenet, const char *vectors, FILE *out,
                                   Error *err)
{
    g_autoptr(GString) text = g_string_new(nullptr);
    corpus_append_summary(corpus->corpus, text);
    if (vectors)
        TRY(append_vector_coverage(corpus->corpus, vectors, text, err));
    if (framenet)
        TRY(append_frame_coverage(corpus->corpus, framenet, text, err));
    fputs(text->str, out);
    return STATUS_OK;
}
