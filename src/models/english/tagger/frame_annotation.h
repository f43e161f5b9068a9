/* Sets the frames of a corpus's arguments, from the built-in tagger or from a frame parser's output. */
#pragma once

#include "data/corpus/corpus.h"
#include "models/english/tagger/frame_tagger.h"

/* If `parser_output_path` is not nullptr, replaces the frames of `corpus` by those in that file. Otherwise, if `corpus`
   has no frames, trains the built-in tagger on `framenet_directory` (nullptr is an input error) and tags the corpus.
   Sets `*tagger_hash` to frame_tagger_compute_hash of that tagger, or to 0 if no tagger was used. */
[[nodiscard]] Status frame_annotation_add_frames(Corpus *corpus, const char *framenet_directory,
                                                 const char *parser_output_path, uint64_t *tagger_hash, Error *err);
/* Replaces the frames of `corpus` by the tags of the trained `tagger`. */
[[nodiscard]] Status frame_annotation_apply_tagger(Corpus *corpus, const FrameTagger *tagger, Error *err);
