/* Finds the files of a corpus in a directory, and derives their splits from their names. */
#pragma once

#include "data/corpus/corpus.h"

constexpr char LDC_FORMAT_MESSAGE[] = "the LDC's .pdtb format is not supported; convert it to .pipe first";

/* In order of precedence. */
typedef enum CorpusFileKind : uint8_t {
    CORPUS_FILE_RELS,
    CORPUS_FILE_PDTB3_GOLD,
    CORPUS_FILE_PDTB2_PIPE,
    CORPUS_FILE_CONLL,
    CORPUS_FILE_TABLE, /* its contents determine its format */
    CORPUS_FILE_OTHER,
} CorpusFileKind;

typedef struct CorpusFiles {
    CorpusFileKind kind;
    GPtrArray *paths; /* of char *, owned; in order of a depth-first traversal by name */
} CorpusFiles;

/* Searches `directory` recursively, and sets `files` to its files of one kind: the kind that occurs at the smallest
   depth, and among those the first in CorpusFileKind. Rejects a directory with no corpus, or with two files for one
   split. The caller clears `files`, also after a failure. */
[[nodiscard]] Status corpus_files_find(const char *directory, CorpusFiles *files, Error *err);
void corpus_files_clear(CorpusFiles *files);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CorpusFiles, corpus_files_clear)

/* Returns the split at the end of the name of the file at `path`, as in eng.pdtb.gum_dev.rels, or SPLIT_NONE. For a
   CoNLL file the name of its directory is used, as in en.train/relations.json. */
Split corpus_files_get_split(const char *path);
/* Returns the path of the text that the PDTB 3.0 file gold/NN/DOC or ann/NN/DOC annotates, raw/NN/DOC, or nullptr if it
   does not exist. The caller frees the result with g_free. */
char *corpus_files_find_raw_text(const char *annotation_path);
