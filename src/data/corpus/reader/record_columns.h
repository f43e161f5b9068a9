/* Determines which columns of a table, or members of a JSON record, contain the senses, relation type and document, and
   reads them. */
#pragma once

#include "data/corpus/reader/corpus_reader.h"

typedef struct RecordColumns RecordColumns;

/* Returns the trimmed value of `row` at `column_index`, which remains valid until the next row is read. */
typedef const char *FieldGetter(const void *row, size_t column_index);

/* The columns that a format defines, or nullptr where the usual names apply. Corpus options override both. */
typedef struct FormatColumns {
    const char *sense, *type, *document;
    bool is_sense_optional; /* a record without a sense column is unlabelled, and not an error */
} FormatColumns;

/* Selects among `column_names`, which are on `line` of the current file of `reader`. Rejects a labelled corpus without
   a sense column, or without a column that an option specifies. The caller frees `*columns`. */
[[nodiscard]] Status record_columns_select(CorpusReader *reader, StringList column_names, FormatColumns format_columns,
                                           size_t line, RecordColumns **columns, Error *err);
void record_columns_free(RecordColumns *columns);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RecordColumns, record_columns_free)

/* Sets the senses, type, document, sentences and extra fields of `record`, whose line is set, from `row`. They are
 * valid until the next call. */
[[nodiscard]] Status record_columns_read_row(RecordColumns *columns, FieldGetter *get_field, const void *row,
                                             CorpusRecord *record, Error *err);
/* Returns whether the column `column_index` was selected for the senses or the document. */
bool record_columns_is_label_or_document(const RecordColumns *columns, size_t column_index);
/* After the last row of a pair table, adds its columns to those that the reader reports as read or as unused. */
void record_columns_record_usage(const RecordColumns *columns);
