#include "data/corpus/corpus_option.h"

#include "data/corpus/reader/read_options.h"

const CorpusOption CORPUS_OPTIONS[] = {
    {"types", "the relation types to keep, such as implicit,entrel, or all (default: implicit)"},
    {"sections", "how WSJ sections are split: ji, lin, pk, fold0 to fold11, or none (default: ji)"},
    {"classes", "a custom label set, such as agree,disagree, or auto for the labels of the training split (default: "
                "PDTB's four classes)"},
    {"sense_column",
     "the columns that contain the labels (default: sense, sense2, label or similar; orig_label in .rels)"},
    {"type_column", "the column of relation types, or none (default: type, relation, category or similar)"},
    {"doc_column", "the columns that identify the document, or none (default: doc, doc_id, file or similar)"},
    {"tokenise", "auto, always or never (default: auto, which leaves tokenised text unchanged)"},
    {"sense_level", "1, or 2 for classes such as Contingency.Cause (default: 1)"},
    {"min_class_count", "the minimum number of training pairs of a class (default: 10 with sense_level 2)"},
    {"extra_columns", "further columns to keep for programs and slices (default: none)"},
    {},
};

Status corpus_option_validate(const char *name, const char *value, Error *err)
{
    return read_options_set_option(&(ReadOptions){}, name, value, err);
}
