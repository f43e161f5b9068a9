/* In this file an argument index counts the arguments of the corpus: twice the pair index, plus 0 or 1. */
#include "models/english/tagger/frame_annotation.h"

#include "models/english/framenet/sentence_aligner.h"

static const char *get_argument_text(const Corpus *corpus, size_t argument_index)
{
    return corpus->pairs[argument_index / 2].text[argument_index % 2];
}

/* Moves `frame_names`, in which a space follows each name, into the corpus, and leaves it empty. */
static Status set_argument_frames(Corpus *corpus, size_t argument_index, GString *frame_names, Error *err)
{
    Pair *pair = &corpus->pairs[argument_index / 2];
    size_t frame_count = 0;
    for (size_t i = 0; i < frame_names->len; i++)
        frame_count += frame_names->str[i] == ' ';
    if (frame_count > ARGUMENT_MAX_FRAME_COUNT)
        return INPUT_ERROR(err, "%s:%zu: argument %zu has %zu frames, which exceeds the limit of %zu; shorten it",
                           pair->file, pair->line, argument_index % 2 + 1, frame_count, ARGUMENT_MAX_FRAME_COUNT);
    pair->frames[argument_index % 2] =
        g_string_chunk_insert_len(corpus->strings, frame_names->str, (gssize)frame_names->len - (frame_count > 0));
    g_string_truncate(frame_names, 0);
    return STATUS_OK;
}

Status frame_annotation_apply_tagger(Corpus *corpus, const FrameTagger *tagger, Error *err)
{
    g_autoptr(GArray) candidates = g_array_new(false, false, sizeof(FrameCandidate));
    g_autoptr(GString) frame_names = g_string_new("");
    for (size_t argument_index = 0; argument_index < 2 * corpus->pair_count; argument_index++) {
        frame_tagger_tag_text(tagger, get_argument_text(corpus, argument_index), candidates);
        for (size_t i = 0; i < candidates->len; i++) {
            const FrameCandidate *candidate = &g_array_index(candidates, FrameCandidate, i);
            if (candidate->is_selected) {
                g_string_append(frame_names, candidate->frame_name);
                g_string_append_c(frame_names, ' ');
            }
        }
        TRY(set_argument_frames(corpus, argument_index, frame_names, err));
    }
    corpus->has_frames = corpus->has_frame_columns = true;
    return STATUS_OK;
}

static Status add_tagger_frames(Corpus *corpus, const char *framenet_directory, uint64_t *tagger_hash, Error *err)
{
    if (!framenet_directory)
        return INPUT_ERROR(
            err,
            "%s: the corpus has no frames; specify a FrameNet directory to tag it with, or a frame parser's output",
            corpus->path);
    g_autoptr(FrameTagger) tagger = nullptr;
    TRY(frame_tagger_train(framenet_directory, &tagger, err));
    *tagger_hash = frame_tagger_compute_hash(tagger);
    return frame_annotation_apply_tagger(corpus, tagger, err);
}

/* The arguments that were not found in a parser's output. */
typedef struct MissingArguments {
    size_t total_count;
    size_t trailing_count; /* those after the last argument that was found */
    size_t first_index;
    bool is_any_found;
} MissingArguments;

/* Returns the longest run of sentences without a target that has a probability of at least 0.001, if each has no target
   with probability `omission_rate`. The result is at most 100. */
static size_t compute_max_omitted_run(double omission_rate)
{
    size_t run_length = 0;
    for (double probability = omission_rate; probability >= 0.001 && run_length < 100; run_length++)
        probability *= omission_rate;
    return run_length;
}

/* A parser that crashes leaves a well-formed but truncated file, so missing arguments need an explanation: a few that
   its tokeniser corrupted, or the sentences without a target that open-sesame omits. */
static Status check_missing_arguments(const Corpus *corpus, const char *path, const AnnotatedText *parser_output,
                                      MissingArguments missing, Error *err)
{
    if (missing.total_count == 0)
        return STATUS_OK;
    size_t argument_count = 2 * corpus->pair_count;
    size_t sentence_count = parser_output->sentences->len + parser_output->omitted_sentence_count;
    if (!missing.is_any_found)
        return INPUT_ERROR(
            err, "%s: none of its %zu sentences matches an argument of %s; specify the parser's output for this corpus",
            path, sentence_count, corpus->path);
    double omission_rate = parser_output->is_sparse
                               ? (double)(parser_output->omitted_sentence_count + 1) / (double)(sentence_count + 2)
                               : 0;
    size_t max_run_length = compute_max_omitted_run(omission_rate);
    double max_missing_count = (double)max_run_length + (1.5 * omission_rate + 0.02) * (double)argument_count;
    bool is_truncated = missing.trailing_count > max_run_length;
    const Pair *pair =
        &corpus->pairs[(is_truncated ? argument_count - missing.trailing_count : missing.first_index) / 2];
    if (is_truncated || (double)missing.total_count > max_missing_count)
        return INPUT_ERROR(err,
                           "%s: the parser output is %s: it has %zu sentences for the corpus's %zu arguments, and %zu "
                           "arguments are missing, such as at %s:%zu; run the parser again on all arguments",
                           path, is_truncated ? "truncated" : "incomplete", sentence_count, argument_count,
                           missing.total_count, pair->file, pair->line);
    log_notice("%s: %zu of %zu arguments are missing and get no frames; the first is at %s:%zu%s", path,
               missing.total_count, argument_count, pair->file, pair->line,
               parser_output->is_sparse ? " (open-sesame omits sentences without a target)" : "");
    return STATUS_OK;
}

static Status add_parser_frames(Corpus *corpus, const char *path, Error *err)
{
    g_autoptr(AnnotatedText) parser_output = annotated_text_new();
    TRY(annotated_text_read_parser_output(parser_output, path, err));
    g_autoptr(SentenceAligner) aligner = sentence_aligner_new(parser_output);
    g_autoptr(GString) frame_names = g_string_new("");
    MissingArguments missing = {};
    for (size_t argument_index = 0; argument_index < 2 * corpus->pair_count; argument_index++) {
        AlignmentStatus status =
            sentence_aligner_append_frames(aligner, get_argument_text(corpus, argument_index), frame_names);
        if (status == ALIGNMENT_FOUND) {
            missing.trailing_count = 0;
            missing.is_any_found = true;
        } else if (status == ALIGNMENT_NOT_FOUND) {
            if (missing.total_count == 0)
                missing.first_index = argument_index;
            missing.total_count++;
            missing.trailing_count++;
        }
        TRY(set_argument_frames(corpus, argument_index, frame_names, err));
    }
    TRY(check_missing_arguments(corpus, path, parser_output, missing, err));
    if (corpus->has_frames)
        log_notice("%s: its frames replace those in %s", path, corpus->path);
    return STATUS_OK;
}

Status frame_annotation_add_frames(Corpus *corpus, const char *framenet_directory, const char *parser_output_path,
                                   uint64_t *tagger_hash, Error *err)
{
    *tagger_hash = 0;
    if (parser_output_path)
        TRY(add_parser_frames(corpus, parser_output_path, err));
    else if (!corpus->has_frames)
        TRY(add_tagger_frames(corpus, framenet_directory, tagger_hash, err));
    corpus->has_frames = true;
    return STATUS_OK;
}
