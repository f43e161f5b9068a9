/* The parsed values of CORPUS_OPTIONS. */
#pragma once

#include "data/corpus/corpus.h"

/* The relation types of the Penn Discourse Treebank. */
typedef enum RelationType : uint8_t {
    RELATION_IMPLICIT,
    RELATION_EXPLICIT,
    RELATION_ALTLEX,
    RELATION_ALTLEXC,
    RELATION_ENTREL,
    RELATION_NOREL,
    RELATION_HYPOPHORA,
    RELATION_UNKNOWN,
} RelationType;

/* Returns the PDTB spelling of `type`, or nullptr for RELATION_UNKNOWN. */
const char *relation_type_get_name(RelationType type);
/* Returns the type called `name`, ignoring case, or RELATION_UNKNOWN. */
RelationType relation_type_parse(const char *name);

typedef enum TokeniseMode : uint8_t { TOKENISE_AUTO, TOKENISE_ALWAYS, TOKENISE_NEVER } TokeniseMode;

constexpr size_t WSJ_SECTION_COUNT = 25;
constexpr char NO_COLUMN_NAME[] = "none";

/* The strings and the list are static or interned. */
typedef struct ReadOptions {
    bool is_type_selected[RELATION_UNKNOWN];
    bool selects_all_types; /* `types` is "all", which also accepts a relation without a type */
    bool are_types_explicit;
    const char *section_scheme; /* the value of `sections`; nullptr for "none" */
    bool is_section_scheme_explicit;
    Split section_splits[WSJ_SECTION_COUNT];
    StringList classes;  /* nullptr for PDTB's four classes */
    bool infers_classes; /* `classes` is "auto" */
    size_t sense_level;
    size_t min_class_count; /* 0 if the option is not set */
    StringList extra_columns;
    /* Column names; nullptr for the usual names. NO_COLUMN_NAME in a list stands for no column. */
    StringList sense_columns, type_columns, document_columns;
    TokeniseMode tokenise_mode;
} ReadOptions;

/* Returns the options with every value at its default. */
ReadOptions read_options_get_defaults();
/* Parses `value` into the option `name` of `options`. Rejects an unknown name or an invalid value. */
[[nodiscard]] Status read_options_set_option(ReadOptions *options, const char *name, const char *value, Error *err);
