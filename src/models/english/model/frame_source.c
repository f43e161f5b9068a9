#include "models/english/model/frame_source.h"

#include "core/base/hash.h"
#include "models/english/framenet/frame_coverage.h"
#include "models/english/tagger/frame_annotation.h"

/* The name of the InputRecord, and of the data option that specifies a parser's output. */
constexpr char FRAMES_INPUT[] = "frames";
/* The key of the FrameTagger in InputContext.persistent_cache. */
constexpr char TAGGER_CACHE_KEY[] = "frame tagger";

static bool has_frames(const Pair *pair)
{
    return *pair->frames[0] || *pair->frames[1];
}

static bool has_any_frames(const Corpus *corpus)
{
    for (size_t i = 0; i < corpus->pair_count; i++)
        if (has_frames(&corpus->pairs[i]))
            return true;
    return false;
}

static Status check_frames_in_every_split(const Corpus *corpus, Error *err)
{
    const Pair *first_pairs[SPLIT_NONE + 1] = {};
    bool split_has_frames[SPLIT_NONE + 1] = {};
    for (const Pair *pair = corpus->pairs; pair < corpus->pairs + corpus->pair_count; pair++) {
        if (!first_pairs[pair->split])
            first_pairs[pair->split] = pair;
        split_has_frames[pair->split] |= has_frames(pair);
    }
    for (Split split = SPLIT_TRAIN; split < SPLIT_NONE; split++)
        if (first_pairs[split] && !split_has_frames[split])
            return INPUT_ERROR(err,
                               "%s:%zu: no %s pair has a frame, although other splits have frames; add them, or remove "
                               "the columns frames1 and frames2 to tag every pair with the built-in tagger",
                               first_pairs[split]->file, first_pairs[split]->line, split_get_name(split));
    return STATUS_OK;
}

Status frame_source_annotate_training_corpus(InputContext *context, const FrameNet *framenet,
                                             const char *framenet_directory, FrameSource *source, Error *err)
{
    Corpus *corpus = input_context_get_corpus(context);
    const char *parser_output_path = input_context_find_option(context, FRAMES_INPUT, nullptr);
    if (context->ablation.uses_sentences && corpus->has_frames && !parser_output_path)
        return INPUT_ERROR(
            err,
            "%s: context=sentence requires the frames of whole sentences, but frames1 and frames2 have those of "
            "the arguments; remove those columns to use the built-in tagger",
            corpus->path);
    *source = (FrameSource){.path = corpus->path, .replaced_columns = parser_output_path && corpus->has_frames};
    if (parser_output_path || !corpus->has_frames) {
        source->path = parser_output_path ? parser_output_path : framenet_directory;
        TRY(frame_annotation_add_frames(corpus, framenet_directory, parser_output_path, &source->tagger_hash, err));
    }
    TRY(frame_coverage_check(corpus, framenet, context->summary, err));
    return check_frames_in_every_split(corpus, err);
}

void frame_source_record_input(InputContext *context, FrameSource source, uint64_t frames_hash)
{
    InputRecord *record = input_context_record_input(context, INPUT_DATA, FRAMES_INPUT, frames_hash, source.path);
    row_set_string(record->options, "tagger", source.tagger_hash ? hash_format_hex(source.tagger_hash) : "");
    row_set_integer(record->options, "replaced", source.replaced_columns);
}

/* Returns what frame_source_record_input recorded in the results file. */
static FrameSource get_stored_source(const InputContext *context)
{
    const InputRecord *record = input_records_find(context->stored_inputs, INPUT_DATA, FRAMES_INPUT);
    if (!record)
        return (FrameSource){.path = ""};
    return (FrameSource){.path = record->path,
                         .tagger_hash = g_ascii_strtoull(row_find_string(record->options, "tagger", ""), nullptr, 16),
                         .replaced_columns = row_find_integer(record->options, "replaced", 0) != 0};
}

static Status train_tagger(const char *framenet_directory, FrameTagger **tagger, Error *err)
{
    if (!g_file_test(framenet_directory, G_FILE_TEST_IS_DIR))
        return INPUT_ERROR(err,
                           "%s: the FrameNet directory does not exist, but is required to tag pairs that have no "
                           "frames; specify its current path with --framenet",
                           framenet_directory);
    if (frame_tagger_train(framenet_directory, tagger, err) != STATUS_OK)
        return INPUT_ERROR(err, "%s; or add the columns frames1 and frames2 to the pairs", err->message);
    return STATUS_OK;
}

/* `expected_hash` is that of the tagger that tagged the training corpus, or 0 if its frames had another source. */
static Status apply_builtin_tagger(InputContext *context, uint64_t expected_hash, Error *err)
{
    const char *framenet_directory = data_options_get_value(context->data_options, "framenet", nullptr);
    FrameTagger *tagger = g_datalist_get_data(context->persistent_cache, TAGGER_CACHE_KEY);
    if (!tagger) {
        TRY(train_tagger(framenet_directory, &tagger, err));
        g_datalist_set_data_full(context->persistent_cache, TAGGER_CACHE_KEY, tagger,
                                 (GDestroyNotify)frame_tagger_free);
        if (!expected_hash)
            log_notice("These pairs are tagged by the built-in tagger, but the model was trained on frames from "
                       "another source. For consistent input, provide the columns frames1 and frames2 from that "
                       "source.");
    }
    if (expected_hash && frame_tagger_compute_hash(tagger) != expected_hash)
        return INPUT_ERROR(err,
                           "%s: this FrameNet release has changed since the model was trained, so its tags would "
                           "differ; specify the original release with --framenet",
                           framenet_directory);
    return frame_annotation_apply_tagger(input_context_get_corpus(context), tagger, err);
}

static Status apply_parser_output(Corpus *corpus, const char *parser_output_path, Error *err)
{
    uint64_t tagger_hash;
    Status status = frame_annotation_add_frames(corpus, nullptr, parser_output_path, &tagger_hash, err);
    if (status != STATUS_OK)
        error_add_prefix(err, "cannot read the frames from the parser output (specify it with --frames): ");
    return status;
}

Status frame_source_annotate_new_corpus(InputContext *context, const FrameNet *framenet, Error *err)
{
    Corpus *corpus = input_context_get_corpus(context);
    if (context->ablation.uses_sentences) { /* the columns describe only the arguments */
        corpus->has_frames = corpus->has_frame_columns = false;
        for (size_t i = 0; i < corpus->pair_count; i++)
            corpus->pairs[i].frames[0] = corpus->pairs[i].frames[1] = "";
    }
    FrameSource stored = get_stored_source(context);
    const char *parser_output_path = input_context_find_option(context, FRAMES_INPUT, nullptr);
    if (parser_output_path) {
        /* A file that only supplied missing frames in training does not override the frames of new pairs. */
        bool is_fallback = g_str_equal(parser_output_path, stored.path) && !stored.replaced_columns;
        if (!is_fallback || !corpus->has_frames)
            return apply_parser_output(corpus, parser_output_path, err);
    }
    if (has_any_frames(corpus))
        return frame_coverage_check(corpus, framenet, context->summary, err);
    if (stored.tagger_hash || !corpus->has_frame_columns)
        return apply_builtin_tagger(context, stored.tagger_hash, err);
    /* Empty frame columns are respected, so that a pair without frames gets the same prediction alone as among pairs
       that have frames. */
    log_notice("%s: frames1 and frames2 are empty in every row; remove those columns to use the built-in tagger",
               corpus->path);
    return STATUS_OK;
}
