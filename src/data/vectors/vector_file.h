/* Reads a file of word vectors one entry at a time. The values of an entry are parsed only on request. */
#pragma once

#include "core/io/byte_stream.h"
#include "core/io/number_table.h"

typedef struct VectorFile {
    size_t dim;
    const char *word; /* of the current entry; nullptr after the last */

    /* Private. */
    ByteStream *stream;
    NumberTable table; /* the entire file if it is a table such as CSV; otherwise empty */
    bool is_binary;
    bool has_phrase_with_number; /* one has been reported */
    char line_terminator;
    size_t declared_count; /* of entries, from the header; 0 if there is no header */
    size_t entry_count, line_number;
    char *unparsed_values; /* of the current entry, in the window of `stream` */
} VectorFile;

/* Opens `path`, which must outlive `file`, and detects its format and dimension. The caller closes `file`, also after a
   failure. */
[[nodiscard]] Status vector_file_open(VectorFile *file, const char *path, Error *err);
void vector_file_close(VectorFile *file);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(VectorFile, vector_file_close)

/* Advances to the next entry and sets file->word, which is valid until the next call. */
[[nodiscard]] Status vector_file_read_entry(VectorFile *file, Error *err);
/* Writes the file->dim values of the current entry to `values`. Rejects a value that is not finite. */
[[nodiscard]] Status vector_file_parse_values(const VectorFile *file, float *values, Error *err);
