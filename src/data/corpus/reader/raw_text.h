/* The raw text of a PDTB 3.0 document, from which arguments are extracted by character offset. */
#pragma once

#include "core/base/error.h"

typedef struct RawText RawText;

/* Reads `path` into `*raw_text`, which the caller frees. Offsets count code points if the file is valid UTF-8, and
   otherwise bytes, which are decoded as Latin-1. */
[[nodiscard]] Status raw_text_read(const char *path, RawText **raw_text, Error *err);
void raw_text_free(RawText *raw_text);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RawText, raw_text_free)

/* Selects the way of counting line ends and multi-byte characters under which `spans`, all spans of the document, start
   and end at word boundaries. Rejects the annotation file `annotation_name` if there is none. */
[[nodiscard]] Status raw_text_align_offsets(RawText *raw_text, const char *spans, const char *annotation_name,
                                            Error *err);

/* Sets `output` to the text of `spans`, a list of half-open ranges such as "9..41;55..72", joined by spaces. The caller
   prefixes an error message with the location of `spans`. */
[[nodiscard]] Status raw_text_extract_spans(const RawText *raw_text, const char *spans, GString *output, Error *err);
