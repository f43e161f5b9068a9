/* Decides where the frames of a corpus come from: its own columns, a frame parser's output or the built-in tagger. */
#pragma once

#include "models/english/framenet/framenet.h"
#include "models/training/input_context.h"

typedef struct FrameSource {
    const char *path;      /* borrowed: the parser's output, the tagger's FrameNet directory, or the corpus */
    uint64_t tagger_hash;  /* of the built-in tagger; 0 if it was not used */
    bool replaced_columns; /* the parser's output replaced frames that the corpus already had */
} FrameSource;

/* For training: ensures that the corpus of `context` has frames, checks them against `framenet`, which was read from
   `framenet_directory`, and sets `*source`. Appends coverage statistics to context->summary. */
[[nodiscard]] Status frame_source_annotate_training_corpus(InputContext *context, const FrameNet *framenet,
                                                           const char *framenet_directory, FrameSource *source,
                                                           Error *err);

/* Records `source` as the input "frames" of `context`. `frames_hash` is the hash of the corpus's frame lists. */
void frame_source_record_input(InputContext *context, FrameSource source, uint64_t frames_hash);

/* For prediction: ensures that the corpus of `context` has frames, if possible from the source that the results file
   records. `framenet` is the stored release. */
[[nodiscard]] Status frame_source_annotate_new_corpus(InputContext *context, const FrameNet *framenet, Error *err);
