/* Selects the parser for each file of a corpus, and runs it. */
#pragma once

#include "data/corpus/reader/corpus_reader.h"

/* Adds the records under `path`, a file or a directory in any supported format, to `reader`. */
[[nodiscard]] Status format_detect_and_parse(CorpusReader *reader, const char *path, Error *err);
