/* The parsers of the corpus formats. Each passes the records of one open `file` to corpus_reader_add_record. */
#pragma once

#include "core/io/text_file.h"
#include "data/corpus/reader/corpus_reader.h"

/* The number of "|"-separated fields in a line of each PDTB release. */
constexpr size_t PDTB2_FIELD_COUNT = 48;
constexpr size_t PDTB3_FIELD_COUNT = 34;

/* The columns that identify a table's format, nullptr-terminated. */
extern const char *const PAIR_TABLE_COLUMNS[], *const RELS_COLUMNS[];

typedef Status FormatParser(CorpusReader *reader, TextFile *file, Error *err);

/* A delimited table with the columns arg1 and arg2. */
[[nodiscard]] FormatParser format_parse_pair_table;
/* DISRPT's .rels table. */
[[nodiscard]] FormatParser format_parse_rels;
/* The JSON of the CoNLL-2015 and 2016 shared tasks, or a pair table saved as JSON records. */
[[nodiscard]] FormatParser format_parse_json;
/* PDTB 2.0, as .pipe lines or as pdtb2.csv. */
[[nodiscard]] FormatParser format_parse_pdtb2_pipe, format_parse_pdtb2_csv;
/* PDTB 3.0's stand-off annotation, gold/NN/DOC, whose text is in raw/NN/DOC. */
[[nodiscard]] FormatParser format_parse_pdtb3_gold;
