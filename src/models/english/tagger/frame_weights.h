/* Trains the weights of the log-linear model in frame_scores.h. */
#pragma once

#include "models/english/framenet/annotated_text.h"
#include "models/english/tagger/token_sequence.h"

/* Returns FRAME_WEIGHT_COUNT weights fitted to the targets of `text`. `sequences` has the tokens of each sentence, with
   forms and POS tags. The caller frees the result with g_free. */
float *frame_weights_train(const AnnotatedText *text, const TokenSequence *sequences);
