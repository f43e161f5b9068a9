/* The topics of `explain`. Each function reads explanation->options, and appends blocks to explanation->report. */
#pragma once

#include <stdio.h>

#include "workflows/explain/explanation.h"

/* The models' probabilities and attention weights for one pair. */
[[nodiscard]] Status topic_explain_pair(Explanation *explanation, Error *err);
/* Whether the words of a frame are nearest neighbours of each other among the word vectors. */
[[nodiscard]] Status topic_explain_neighbours(Explanation *explanation, Error *err);
/* Whether frame pairs that a frame relation links receive more attention than others. */
[[nodiscard]] Status topic_explain_attention(Explanation *explanation, Error *err);
/* Whether linked frame pairs are more frequent in the positive pairs of a sense than in the negative ones. */
[[nodiscard]] Status topic_explain_occurrence(Explanation *explanation, Error *err);
/* TransE's link prediction on held-out triples. */
[[nodiscard]] Status topic_explain_transe(Explanation *explanation, Error *err);

/* Writes a job's frame vectors to `out` in word2vec format, and nothing to the report. */
[[nodiscard]] Status topic_export_frame_vectors(Explanation *explanation, FILE *out, Error *err);
