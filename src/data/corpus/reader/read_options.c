#include "data/corpus/reader/read_options.h"

#include <string.h>

#include "core/base/suggestion.h"
#include "data/corpus/reader/name_list.h"
#include "data/corpus/tokeniser.h"

static const char *const RELATION_TYPE_NAMES[] = {"Implicit", "Explicit", "AltLex",    "AltLexC",
                                                  "EntRel",   "NoRel",    "Hypophora", nullptr};
static const char *const TOKENISE_MODE_NAMES[] = {"auto", "always", "never", nullptr};

/* The standard splits of the WSJ sections. Fold k is "pk" rotated by 2k sections. */
enum { SCHEME_JI, SCHEME_LIN, SCHEME_PK, SCHEME_FOLD0, SCHEME_NONE = SCHEME_FOLD0 + 12 };
static const char *const SCHEME_NAMES[] = {"ji",    "lin",    "pk",     "fold0", "fold1", "fold2",
                                           "fold3", "fold4",  "fold5",  "fold6", "fold7", "fold8",
                                           "fold9", "fold10", "fold11", "none",  nullptr};
/* The first and last section of train, dev and test in each scheme. */
static const struct {
    size_t first, last;
} SECTION_RANGES[][SPLIT_NONE] = {
    [SCHEME_JI] = {{2, 20}, {0, 1}, {21, 22}},
    [SCHEME_LIN] = {{2, 21}, {22, 22}, {23, 23}},
    [SCHEME_PK] = {{2, 22}, {0, 1}, {23, 24}},
};

const char *relation_type_get_name(RelationType type)
{
    return RELATION_TYPE_NAMES[type];
}

RelationType relation_type_parse(const char *name)
{
    return (RelationType)name_list_find_index(RELATION_TYPE_NAMES, name);
}

/* Sets `*index` to the index of `value` in `choices`. Rejects any other value. */
static Status parse_choice(const char *option_name, const char *value, StringList choices, size_t *index, Error *err)
{
    *index = name_list_find_index(choices, value);
    if (choices[*index])
        return STATUS_OK;
    return INPUT_ERROR(err, "%s cannot be \"%.80s\"; %s", option_name, value, suggestion_format_hint(value, choices));
}

static Status set_types(ReadOptions *options, const char *value, Error *err)
{
    options->are_types_explicit = true;
    options->selects_all_types = g_ascii_strcasecmp(value, "all") == 0;
    for (size_t type = 0; type < RELATION_UNKNOWN; type++)
        options->is_type_selected[type] = options->selects_all_types;
    if (options->selects_all_types)
        return STATUS_OK;
    g_auto(GStrv) names = g_strsplit(value, ",", -1);
    for (char **name = names; *name; name++) {
        size_t type;
        TRY(parse_choice("types", g_strstrip(*name), RELATION_TYPE_NAMES, &type, err));
        options->is_type_selected[type] = true;
    }
    return STATUS_OK;
}

static void set_section_scheme(ReadOptions *options, size_t scheme)
{
    for (size_t section = 0; section < WSJ_SECTION_COUNT; section++)
        options->section_splits[section] = SPLIT_NONE;
    options->section_scheme = scheme == SCHEME_NONE ? nullptr : SCHEME_NAMES[scheme];
    if (scheme == SCHEME_NONE)
        return;
    size_t base_scheme = MIN(scheme, (size_t)SCHEME_PK);
    size_t rotation = scheme < SCHEME_FOLD0 ? 0 : 2 * (scheme - SCHEME_FOLD0);
    for (Split split = 0; split < SPLIT_NONE; split++) {
        auto range = SECTION_RANGES[base_scheme][split];
        for (size_t section = range.first; section <= range.last; section++)
            options->section_splits[(section + rotation) % WSJ_SECTION_COUNT] = split;
    }
}

static Status set_classes(ReadOptions *options, const char *value, Error *err)
{
    options->infers_classes = g_ascii_strcasecmp(value, "auto") == 0;
    if (options->infers_classes)
        return STATUS_OK;
    g_autoptr(GString) normalised = g_string_new(""); /* as labels are */
    tokeniser_normalise_whitespace(normalised, value);
    g_auto(GStrv) names = g_strsplit_set(normalised->len ? normalised->str : " ", ",;", -1);
    for (size_t i = 0; names[i]; i++) {
        if (!*g_strstrip(names[i]) || strpbrk(names[i], ".|"))
            return INPUT_ERROR(err,
                               "classes cannot contain \"%.80s\"; a class is the non-empty part of a sense before its "
                               "first dot, without \"|\"",
                               names[i]);
        if (name_list_find_index((StringList)names, names[i]) < i)
            return INPUT_ERROR(err, "classes contains \"%.80s\" twice; remove one", names[i]);
    }
    options->classes = string_list_intern((StringList)names);
    return STATUS_OK;
}

static Status parse_column_names(const char *option_name, const char *value, StringList *columns, Error *err)
{
    g_auto(GStrv) names = g_strsplit(value, ",", -1);
    for (char **name = names; *name; name++)
        if (!*g_strstrip(*name))
            return INPUT_ERROR(err, "%s contains an empty name; separate column names with one comma", option_name);
    *columns = string_list_intern((StringList)names);
    return STATUS_OK;
}

static Status set_extra_columns(ReadOptions *options, const char *value, Error *err)
{
    /* A program's tables already have these. */
    static const char *const STANDARD_COLUMNS[] = {"id",    "split",   "doc",     "arg1",  "arg2",
                                                   "sense", "frames1", "frames2", "label", nullptr};
    TRY(parse_column_names("extra_columns", value, &options->extra_columns, err));
    StringList names = options->extra_columns;
    for (size_t i = 0; names[i]; i++) {
        if (name_list_find_name(STANDARD_COLUMNS, names[i]))
            return INPUT_ERROR(err,
                               "extra_columns cannot contain \"%s\", which is the name of a standard column; remove "
                               "it, or rename the column",
                               names[i]);
        if (name_list_find_index(names, names[i]) < i)
            return INPUT_ERROR(err, "extra_columns contains \"%.80s\" twice; remove one", names[i]);
    }
    return STATUS_OK;
}

static Status set_min_class_count(ReadOptions *options, const char *value, Error *err)
{
    guint64 count;
    if (!g_ascii_string_to_unsigned(value, 10, 1, UINT32_MAX, &count, nullptr))
        return INPUT_ERROR(err, "min_class_count cannot be \"%.80s\"; use a positive integer", value);
    options->min_class_count = count;
    return STATUS_OK;
}

ReadOptions read_options_get_defaults()
{
    ReadOptions options = {.is_type_selected[RELATION_IMPLICIT] = true, .sense_level = 1};
    set_section_scheme(&options, SCHEME_JI);
    return options;
}

Status read_options_set_option(ReadOptions *options, const char *name, const char *value, Error *err)
{
    if (!*value || !g_utf8_validate(value, -1, nullptr))
        return INPUT_ERROR(err, "%s requires a non-empty UTF-8 value", name);
    size_t index;
    if (strcmp(name, "types") == 0) {
        TRY(set_types(options, value, err));
    } else if (strcmp(name, "classes") == 0) {
        TRY(set_classes(options, value, err));
    } else if (strcmp(name, "sections") == 0) {
        TRY(parse_choice(name, value, SCHEME_NAMES, &index, err));
        set_section_scheme(options, index);
        options->is_section_scheme_explicit = true;
    } else if (strcmp(name, "sense_column") == 0) {
        TRY(parse_column_names(name, value, &options->sense_columns, err));
    } else if (strcmp(name, "type_column") == 0) {
        TRY(parse_column_names(name, value, &options->type_columns, err));
    } else if (strcmp(name, "doc_column") == 0) {
        TRY(parse_column_names(name, value, &options->document_columns, err));
    } else if (strcmp(name, "extra_columns") == 0) {
        TRY(set_extra_columns(options, value, err));
    } else if (strcmp(name, "sense_level") == 0) {
        if (strcmp(value, "1") != 0 && strcmp(value, "2") != 0)
            return INPUT_ERROR(err, "sense_level cannot be \"%.80s\"; use 1 or 2", value);
        options->sense_level = (size_t)g_ascii_digit_value(*value);
    } else if (strcmp(name, "min_class_count") == 0) {
        TRY(set_min_class_count(options, value, err));
    } else if (strcmp(name, "tokenise") == 0) {
        TRY(parse_choice(name, value, TOKENISE_MODE_NAMES, &index, err));
        options->tokenise_mode = (TokeniseMode)index;
    } else {
        return INPUT_ERROR(err, "\"%.80s\" is not an option of a corpus; see \"discosweep corpus --help\"", name);
    }
    return STATUS_OK;
}
