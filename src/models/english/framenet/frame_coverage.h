/* The fraction of a corpus's frame tags that a FrameNet release defines. */
#pragma once

#include "data/corpus/corpus.h"
#include "models/english/framenet/framenet.h"

/* Appends the coverage statistics to `summary`, as lines. Returns an input error if `corpus` has no frame tag, or if
   `framenet` defines fewer than half of its tags. */
[[nodiscard]] Status frame_coverage_check(const Corpus *corpus, const FrameNet *framenet, GString *summary, Error *err);
