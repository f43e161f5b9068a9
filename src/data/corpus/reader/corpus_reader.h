/* The state of corpus_read, and the rules for one record that all formats share: which records become pairs, and with
   which split and senses. */
#pragma once

#include "core/base/vocabulary.h"
#include "data/corpus/reader/read_options.h"
#include "data/corpus/reader/sense_resolver.h"

/* The sense of an EntRel relation, unless EntRel is one of the classes. */
constexpr char ENTREL_SENSE[] = "Expansion.EntRel";

/* One relation as a file contains it, in valid UTF-8. A field that the format does not have is nullptr. The inserted
   connective and DISRPT's direction have no field of their own, since they leak the label. */
typedef struct CorpusRecord {
    const char *id, *document, *type, *split;
    const char *senses; /* separated by ";" */
    const char *text[2], *frames[2];
    const char *raw_text[2]; /* if the format has the text both before and after tokenisation */
    const char *sentences[2];
    StringList extra_fields; /* one for each name in the option extra_columns */
    size_t line;
    bool is_withdrawn; /* the annotators rejected the relation */
    bool is_tokenised;
    bool has_complete_senses; /* each starts with its class, so "contrast" does not mean Comparison.Contrast */
    bool is_from_treebank; /* a document named wsj_NNNN has the split of its section, unless the file specifies one */
} CorpusRecord;

/* Counts of the records of one path (a file or a directory), which explain why it has no pairs. */
typedef struct RecordCounts {
    size_t total_count, masked_count, unknown_sense_count, unselected_type_count;
} RecordCounts;

typedef struct CorpusReader {
    ReadOptions options;
    bool is_unlabelled; /* as in CorpusSource */
    SenseResolver *sense_resolver;
    Corpus *corpus;              /* owned; its pairs are in `pairs` until reading ends */
    GArray *pairs;               /* of Pair */
    GHashTable *document_splits; /* from splits.md: document name -> Split + 1 */
    size_t record_count;         /* in all paths */
    bool has_type_field;         /* some record specified its relation type */
    bool has_type[RELATION_UNKNOWN + 1];
    bool uses_section_splits;   /* some record has the split of its WSJ section */
    Vocabulary *unused_columns; /* of pair tables */
    Vocabulary *alias_columns;  /* those that were read under a non-standard name: `"doc_id" as doc` */
    GString *scratch;

    /* The current path. */
    Split path_split; /* unless it is SPLIT_NONE, overrides every other source of splits */
    RecordCounts path_counts;
    bool is_path_tokenised;

    /* The current file. */
    const char *file_name; /* owned by `corpus` */
    Split file_split;      /* implied by the name of the file, or SPLIT_NONE */
} CorpusReader;

/* Returns a reader with a copy of `options` and an empty corpus called `corpus_path`. The caller frees it. */
CorpusReader *corpus_reader_new(const char *corpus_path, const ReadOptions *options, bool is_unlabelled);
void corpus_reader_free(CorpusReader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CorpusReader, corpus_reader_free)

/* Adds `record` to the pairs of `reader`, copying its strings, or counts it as skipped. */
[[nodiscard]] Status corpus_reader_add_record(CorpusReader *reader, const CorpusRecord *record, Error *err);

/* Returns whether both arguments of `record` consist of underscores, which is how licensed text is published. */
bool corpus_record_is_masked(const CorpusRecord *record);
/* Returns the split that `name` denotes, ignoring case and accepting synonyms such as "validation"; or SPLIT_NONE. */
Split split_parse_name(const char *name);
