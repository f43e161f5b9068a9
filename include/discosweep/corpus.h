/* Corpora of argument pairs: read one in any supported format, iterate over its pairs, and write or summarise it. */
#ifndef DISCOSWEEP_CORPUS_H
#define DISCOSWEEP_CORPUS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

#include "discosweep/error.h"

typedef struct DiscosweepCorpus DiscosweepCorpus;

typedef struct DiscosweepCorpusOption {
    const char *name;  /* such as "types" */
    const char *value; /* such as "implicit,entrel"; NULL selects the default */
} DiscosweepCorpusOption;

/* Returns the name of the reader option at `index` (from 0), or NULL after the last, and sets `*help` to its one-line
   description. Both strings are static. */
const char *discosweep_corpus_option(size_t index, const char **help);

typedef struct DiscosweepCorpusSource {
    const char *path; /* a file, a directory, or "-" for standard input */
    const DiscosweepCorpusOption *options;
    size_t option_count;
    bool unlabelled; /* keep pairs that have no sense or split */
} DiscosweepCorpusSource;

/* Reads `source` and sets `*corpus`, which the caller frees. Unknown sense labels are reported in a notice. */
DiscosweepStatus discosweep_corpus_read(const DiscosweepCorpusSource *source, DiscosweepCorpus **corpus,
                                        DiscosweepError *err);
/* Frees `corpus`, which may be NULL. */
void discosweep_corpus_free(DiscosweepCorpus *corpus);

/* If `parses` is not NULL, replaces the frames of `corpus` by those in that SEMAFOR or open-sesame output file.
   Otherwise, if `corpus` has no frames, tags it with a tagger trained on the FrameNet release in the directory
   `framenet`. */
DiscosweepStatus discosweep_corpus_add_frames(DiscosweepCorpus *corpus, const char *framenet, const char *parses,
                                              DiscosweepError *err);

/* Each string is UTF-8, is "" if the corpus has no such value, and is valid until the corpus is freed. */
typedef struct DiscosweepPair {
    const char *id, *doc;
    const char *split;             /* "train", "dev" or "test" */
    const char *sense;             /* "Contingency.Cause.Reason"; several are separated by ";" */
    const char *arg1, *arg2;       /* tokens separated by single spaces */
    const char *frames1, *frames2; /* frame names separated by single spaces */
} DiscosweepPair;

/* Returns the number of pairs in `corpus`. */
size_t discosweep_corpus_count(const DiscosweepCorpus *corpus);
/* Returns the pair at `index`, which must be less than discosweep_corpus_count(corpus). */
DiscosweepPair discosweep_corpus_pair(const DiscosweepCorpus *corpus, size_t index);

/* Writes `corpus` to `out` as a tab-separated pair table, and reports the number of skipped pairs in a notice. The
   caller checks `out` with ferror. */
void discosweep_corpus_write(const DiscosweepCorpus *corpus, FILE *out);
/* Writes to `out` the pair counts by split and class, the skipped pairs, and the overlap of train with dev and test.
   Also writes the coverage of `corpus` by the FrameNet directory `framenet` and by the word-vector file `vectors`,
   either of which may be NULL. Writes nothing on failure. */
DiscosweepStatus discosweep_corpus_summarise(const DiscosweepCorpus *corpus, const char *framenet, const char *vectors,
                                             FILE *out, DiscosweepError *err);

#endif
