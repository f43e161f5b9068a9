/* Finds a connective in one sentence, and extracts the arguments that it joins. The words of a `sentence` parameter
   point into one NUL-terminated string. */
#pragma once

#include "workflows/mining/connective.h"

typedef enum MatchStatus : uint8_t {
    MATCH_FOUND,
    MATCH_NO_CONNECTIVE,
    MATCH_INSIDE_WORD, /* the spelling matches, but not as complete words with the required part of speech */
    MATCH_NO_CONTENT,  /* no content word follows the connective */
    MATCH_EXCLUDED,    /* an excluded word follows it */
    MATCH_STATUS_COUNT,
} MatchStatus;

typedef struct ArgumentPair {
    const Connective *connective;
    GString *text[2]; /* without the connective and its comma; the caller owns both */
} ArgumentPair;

/* Matches a connective at the start of `sentence`, which has at least one word. On MATCH_FOUND, sets the connective and
   the second text of `pair`. */
MatchStatus connective_match_sentence_start(const ConnectiveList *connectives, const DependencyTree *sentence,
                                            ArgumentPair *pair);
/* Splits `sentence` at the first connective that joins two clauses, and sets all of `pair`. Returns false if there is
   none. */
bool connective_match_between_clauses(const ConnectiveList *connectives, const DependencyTree *sentence,
                                      ArgumentPair *pair);
/* Removes sentence terminators and separators from the end of the first text of `pair`, except its first character. */
void argument_pair_strip_final_punctuation(ArgumentPair *pair);
