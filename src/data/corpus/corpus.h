/* A corpus of argument pairs in memory. corpus_source.h reads one, and corpus_view.h writes one. */
#pragma once

#include <stdint.h>

#include "core/base/error.h"
#include "core/base/string_util.h"

/* Limits on one argument. */
constexpr size_t ARGUMENT_MAX_TOKEN_COUNT = 10'000;
constexpr size_t ARGUMENT_MAX_FRAME_COUNT = 2'000;
constexpr size_t ARGUMENT_MAX_BYTES = 200'000;

/* The prefix of the id of each pair that the `mine` command writes. */
constexpr char MINED_ID_PREFIX[] = "mined-";

typedef enum Split : uint8_t { SPLIT_TRAIN, SPLIT_DEV, SPLIT_TEST, SPLIT_NONE } Split;

/* Returns "train", "dev" or "test", or "" for SPLIT_NONE. */
const char *split_get_name(Split split);

/* In a corpus from corpus_read, every string is non-null, valid UTF-8 without line breaks, and is owned by the
   corpus. Only `extra_fields` contains tabs. */
typedef struct Pair {
    const char *id;           /* unique; by default the 1-based number of the pair's record */
    const char *document;     /* "" if unknown */
    const char *senses;       /* as stored: "Contingency.Cause.Reason", several separated by ";"; "" if unlabelled */
    const char *text[2];      /* each argument's tokens, separated by single spaces; never empty */
    const char *frames[2];    /* each argument's frame names, separated by single spaces */
    const char *raw_text[2];  /* each argument before tokenisation; never empty */
    const char *sentences[2]; /* the sentence that contains each argument, tokenised like `text`; "" if unknown */
    const char *extra_fields; /* the values of Corpus.extra_column_names, separated by tabs */
    Split split;
    const char *file; /* with `line`, the location of the pair's record, for messages */
    size_t line;
} Pair;

/* The pairs that were omitted from a corpus for one reason. */
typedef struct SkippedPairs {
    const char *reason; /* a clause that follows "because", such as "the text is masked" */
    size_t pair_count;
    const char *first_location; /* "FILE:LINE" if the cause may be an error in the input; otherwise nullptr */
} SkippedPairs;

/* How the text of a corpus is divided into words. */
typedef enum Segmentation : uint8_t {
    SEGMENTATION_SPACES,
    SEGMENTATION_CHARACTERS, /* also, each letter of a script without spaces, such as Han or Thai, is a word */
    SEGMENTATION_JAPANESE,   /* by a morphological analyser */
} Segmentation;

typedef struct Corpus {
    const char *path; /* for messages */
    Pair *pairs;      /* (pair_count); corpus_free frees it with g_free */
    size_t pair_count;
    bool has_documents, has_splits, has_frames;
    bool has_frame_columns;  /* the input has columns for frames, even if they are empty */
    bool is_untokenised;     /* the text is unchanged, because the source requested that or the text is Japanese */
    const char *conventions; /* how it was read: "Implicit relations; EntRel left out"; may be "". Stored in results */
    Segmentation segmentation;
    StringList classes;            /* the valid classes, in the order declared; interned */
    bool are_classes_inferred;     /* from the training split, so dev or test may have no pair of a class */
    StringList extra_column_names; /* the option extra_columns; interned, and may be nullptr */
    GArray *skipped;               /* of SkippedPairs, in order of first occurrence */
    GStringChunk *strings;         /* owns the strings of the corpus and its pairs */
} Corpus;

/* Returns a corpus with no pairs and no classes, and with a copy of `path`. The caller frees it. */
Corpus *corpus_new(const char *path);
/* Returns a corpus with a copy of the pairs of `corpus`, whose strings it borrows. The caller frees it. */
Corpus *corpus_copy_pairs(const Corpus *corpus);
void corpus_free(Corpus *corpus);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Corpus, corpus_free)

/* Rejects `pair` if an argument exceeds one of the ARGUMENT_MAX_ limits. */
[[nodiscard]] Status pair_check_size(const Pair *pair, Error *err);
/* Appends to `output` the value of `pair` in the column at `column_index` of Corpus.extra_column_names. */
void pair_append_extra_field(const Pair *pair, size_t column_index, GString *output);
/* Replaces the texts and sentences of `pair` with their English tokens, which `corpus` owns. Rejects a result that
   exceeds the limits. */
[[nodiscard]] Status corpus_tokenise_pair(Corpus *corpus, Pair *pair, Error *err);
/* Returns, for each pair of `corpus`, the index of the first pair with the same two texts, which may be its own. The
   caller frees the result with g_free. */
uint32_t *corpus_find_duplicates(const Corpus *corpus);

/* Adds `skipped` to the entry of `corpus` with the same reason, or appends a copy of it if there is none. */
void corpus_add_skipped_pairs(Corpus *corpus, SkippedPairs skipped);
/* Returns the number of pairs that were omitted from `corpus`, for any reason. */
size_t corpus_count_skipped_pairs(const Corpus *corpus);
/* Appends the counts by reason to `output`: "3 because the text is masked; 1 because there is no sense". Appends
   nothing if no pair was skipped. */
void corpus_append_skip_reasons(const Corpus *corpus, GString *output);
/* Logs a notice with those counts, if any pair was skipped. */
void corpus_log_skipped_pairs(const Corpus *corpus);
