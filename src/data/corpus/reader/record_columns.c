#include "data/corpus/reader/record_columns.h"

#include <string.h>

#include "core/base/suggestion.h"

/* The patterns match normalised names. The columns of one sense pattern are a pair's first, second and further senses;
   the first pattern with a match applies. */
#define SENSE_PATTERN(stem)                                                                                            \
    "^(first|second|third|primary|secondary|other|alt|alternative)?" stem "([1-9]?[ab]?|second|secondary|alt)$"
static const char *const SENSE_PATTERNS[] = {SENSE_PATTERN("senses?"),
                                             SENSE_PATTERN("labels?"),
                                             SENSE_PATTERN("fullsenses?"),
                                             SENSE_PATTERN("sclass"),
                                             "^(conn(head|2))?semclass[12]?$",
                                             SENSE_PATTERN("gold(label|sense)s?"),
                                             SENSE_PATTERN("orig(label|sense)s?"),
                                             SENSE_PATTERN("majority(label|sense)s?"),
                                             "^(rel|relation)(sense|label)s?[12]?$",
                                             "^class$",
                                             "^relation$",
                                             nullptr};
static const char TYPE_PATTERN[] = "^((rel|relation|pdtb|conn|connective)?type|relation|rel|category)$";
static const char *const DOCUMENT_PATTERNS[] = {
    "^doc$",
    "^(doc|document)(id|name|no|num|number|key)?$",
    "^(article|dialog|dialogue|conversation|talk|story)(id|name|no|num|number)$",
    "^((source|wsj)?file(id|name)?|wsjid)$",
    "^(filenumber|filenum|fileno)$",
    nullptr};
static const char *const SENTENCE_PATTERNS[] = {"^(sentence1|(arg|unit)1sent(ence)?)$",
                                                "^(sentence2|(arg|unit)2sent(ence)?)$"};
/* The other columns that a pair table defines or `mine` writes, and the row index that pandas writes. */
static const char STANDARD_PATTERN[] = "^(id|split|arg[12]|frames[12]|connective|place|unnamed:\\d+|)$";

typedef struct Column {
    char *name, *normalised_name;
    bool is_sense, is_type, is_document, is_extra;

    /* For a column that may contain relation types, or may have another meaning. */
    bool has_type;
    char *invalid_type;
    size_t invalid_type_line;
} Column;

struct RecordColumns {
    CorpusReader *reader;
    Column *items; /* (column_count) */
    size_t column_count;
    GArray *sense_indices;             /* of size_t, in order of precedence */
    bool is_type_declared;             /* by the format or an option, and not inferred from a column name */
    const Column *sentence_columns[2]; /* or nullptr */
    const Column **extra_columns;      /* nullptr-terminated, in the order of the option */
    const char **extra_fields;         /* likewise, of the current row */
    GString *senses, *document;
};

/* Returns `name` in lower case without word separators. The caller frees the result with g_free. */
static char *normalise_name(const char *name)
{
    GString *normalised = g_string_new("");
    for (; *name; name++)
        if (!strchr(" _.-", *name))
            g_string_append_c(normalised, g_ascii_tolower(*name));
    return g_string_free(normalised, false);
}

static bool is_match(const Column *column, const char *pattern)
{
    return g_regex_match_simple(pattern, column->normalised_name, 0, 0);
}

/* Returns the first column that matches `pattern`, or nullptr. */
static Column *find_matching_column(const RecordColumns *columns, const char *pattern)
{
    for (size_t i = 0; i < columns->column_count; i++)
        if (is_match(&columns->items[i], pattern))
            return &columns->items[i];
    return nullptr;
}

/* Returns the column `name`, preferring an exact match, or nullptr. */
static Column *find_named_column(const RecordColumns *columns, const char *name)
{
    g_autofree char *normalised_name = normalise_name(name);
    Column *match = nullptr;
    for (Column *column = columns->items; column < columns->items + columns->column_count; column++)
        if (strcmp(column->name, name) == 0 || (!match && strcmp(column->normalised_name, normalised_name) == 0))
            match = column;
    return match;
}

/* Sets `*column` to the column `name` that `option_name` specifies. It is nullptr for NO_COLUMN_NAME, and if an
   unlabelled corpus has no such column. */
static Status require_column(const RecordColumns *columns, const char *option_name, const char *name, Column **column,
                             Error *err)
{
    bool is_disabled = g_ascii_strcasecmp(name, NO_COLUMN_NAME) == 0;
    *column = is_disabled ? nullptr : find_named_column(columns, name);
    if (*column || is_disabled || columns->reader->is_unlabelled)
        return STATUS_OK;
    return INPUT_ERROR(err, "no column \"%s\"; add it, or specify another with the option %s", name, option_name);
}

static void add_sense_column(RecordColumns *columns, Column *column)
{
    if (!column || column->is_sense)
        return;
    column->is_sense = true;
    size_t column_index = (size_t)(column - columns->items);
    g_array_append_val(columns->sense_indices, column_index);
}

static void add_matching_sense_columns(RecordColumns *columns, const char *pattern)
{
    for (size_t i = 0; i < columns->column_count; i++)
        if (is_match(&columns->items[i], pattern))
            add_sense_column(columns, &columns->items[i]);
}

static Status select_sense_columns(RecordColumns *columns, const char *format_name, Error *err)
{
    StringList names = columns->reader->options.sense_columns;
    const char *const format_names[] = {format_name, nullptr};
    for (StringList pattern = SENSE_PATTERNS; !names && !format_name && *pattern; pattern++) {
        add_sense_column(columns, find_named_column(columns, "sense"));
        add_matching_sense_columns(columns, *pattern);
        if (columns->sense_indices->len)
            return STATUS_OK;
    }
    if (!names)
        names = format_name ? format_names : string_list_intern(STRING_LIST("sense"));
    Column *column = nullptr;
    for (StringList name = names; *name; name++) {
        TRY(require_column(columns, "sense_column", *name, &column, err));
        add_sense_column(columns, column);
    }
    /* A single name such as label1 also selects label2. */
    for (StringList pattern = SENSE_PATTERNS; column && !names[1] && *pattern; pattern++)
        if (find_matching_column(columns, *pattern) == column)
            add_matching_sense_columns(columns, *pattern);
    return STATUS_OK;
}

static Status select_type_columns(RecordColumns *columns, const char *format_name, Error *err)
{
    StringList names = columns->reader->options.type_columns;
    columns->is_type_declared = names || format_name;
    for (StringList name = names; name && *name; name++) {
        Column *column;
        TRY(require_column(columns, "type_column", *name, &column, err));
        if (column)
            column->is_type = true;
    }
    const Column *format_column = format_name ? find_named_column(columns, format_name) : nullptr;
    for (Column *column = columns->items; !names && column < columns->items + columns->column_count; column++)
        column->is_type = format_name ? column == format_column : !column->is_sense && is_match(column, TYPE_PATTERN);
    return STATUS_OK;
}

static Status select_document_columns(RecordColumns *columns, const char *format_name, Error *err)
{
    StringList names = columns->reader->options.document_columns;
    Column *column = nullptr;
    for (StringList name = names; name && *name; name++) {
        TRY(require_column(columns, "doc_column", *name, &column, err));
        if (column)
            column->is_document = true;
    }
    if (names)
        return STATUS_OK;
    if (format_name)
        column = find_named_column(columns, format_name);
    StringList pattern = DOCUMENT_PATTERNS;
    while (!format_name && !column && *pattern)
        column = find_matching_column(columns, *pattern++);
    if (!column)
        return STATUS_OK;
    column->is_document = true;
    /* The last pattern is PDTB's file number, which restarts in each section. */
    Column *section = *pattern ? nullptr : find_named_column(columns, "section");
    if (section)
        section->is_document = true;
    return STATUS_OK;
}

static Status select_extra_columns(RecordColumns *columns, Error *err)
{
    StringList names = columns->reader->options.extra_columns;
    size_t name_count = string_list_get_count(names);
    columns->extra_columns = g_new0(const Column *, name_count + 1);
    columns->extra_fields = g_new0(const char *, name_count + 1);
    for (size_t i = 0; i < name_count; i++) {
        Column *column = find_named_column(columns, names[i]);
        if (!column)
            return INPUT_ERROR(err, "no column \"%s\"; add it, or remove it from the option extra_columns", names[i]);
        if (column->is_sense || is_match(column, "^origlabel$"))
            return INPUT_ERROR(err,
                               "the column \"%s\" contains the labels, which a program must not see for test pairs; "
                               "remove it from the option extra_columns",
                               names[i]);
        column->is_extra = true;
        columns->extra_columns[i] = column;
    }
    return STATUS_OK;
}

Status record_columns_select(CorpusReader *reader, StringList column_names, FormatColumns format_columns, size_t line,
                             RecordColumns **columns, Error *err)
{
    size_t column_count = string_list_get_count(column_names);
    g_autoptr(RecordColumns) selection = g_new(RecordColumns, 1);
    *selection = (RecordColumns){.reader = reader,
                                 .items = g_new(Column, column_count),
                                 .column_count = column_count,
                                 .sense_indices = g_array_new(false, false, sizeof(size_t)),
                                 .senses = g_string_new(""),
                                 .document = g_string_new("")};
    for (size_t i = 0; i < column_count; i++)
        selection->items[i] =
            (Column){.name = g_strdup(column_names[i]), .normalised_name = normalise_name(column_names[i])};
    if ((select_sense_columns(selection, format_columns.sense, err) != STATUS_OK &&
         !format_columns.is_sense_optional) ||
        select_type_columns(selection, format_columns.type, err) != STATUS_OK ||
        select_document_columns(selection, format_columns.document, err) != STATUS_OK ||
        select_extra_columns(selection, err) != STATUS_OK) {
        error_add_prefix(err, "%s:%zu: ", reader->file_name, line);
        return STATUS_BAD_INPUT;
    }
    for (size_t side = 0; side < 2; side++)
        selection->sentence_columns[side] = find_matching_column(selection, SENTENCE_PATTERNS[side]);
    *columns = g_steal_pointer(&selection);
    return STATUS_OK;
}

void record_columns_free(RecordColumns *columns)
{
    if (!columns)
        return;
    for (size_t i = 0; i < columns->column_count; i++) {
        g_free(columns->items[i].name);
        g_free(columns->items[i].normalised_name);
        g_free(columns->items[i].invalid_type);
    }
    g_free(columns->items);
    g_free(columns->extra_columns);
    g_free(columns->extra_fields);
    g_array_unref(columns->sense_indices);
    g_string_free(columns->senses, true);
    g_string_free(columns->document, true);
    g_free(columns);
}

/* Returns whether `field` is a missing value as R, pandas or DISRPT writes one. */
static bool is_missing_value(const char *field)
{
    return string_list_contains(STRING_LIST("", "NA", "nan", "NaN", "None", "none", "_", "-"), field);
}

/* A column called "type" may have another meaning, so a value is ignored unless it resembles a PDTB type. */
static Status read_type(const RecordColumns *columns, Column *column, const char *field, CorpusRecord *record,
                        Error *err)
{
    if (is_missing_value(field))
        return STATUS_OK;
    if (columns->is_type_declared || relation_type_parse(field) != RELATION_UNKNOWN) {
        record->type = *record->type ? record->type : field;
        column->has_type = true;
        return STATUS_OK;
    }
    if (!columns->reader->options.selects_all_types && suggestion_find_name(field, STRING_LIST("Implicit", "Explicit")))
        return INPUT_ERROR(err,
                           "%s:%zu: \"%.80s\" is not a relation type; use a PDTB type such as Implicit, or set the "
                           "option type_column to none",
                           columns->reader->file_name, record->line, field);
    if (!column->invalid_type) {
        column->invalid_type = g_strdup(field);
        column->invalid_type_line = record->line;
    }
    return STATUS_OK;
}

Status record_columns_read_row(RecordColumns *columns, FieldGetter *get_field, const void *row, CorpusRecord *record,
                               Error *err)
{
    GString *senses = g_string_truncate(columns->senses, 0), *document = g_string_truncate(columns->document, 0);
    for (size_t i = 0; i < columns->sense_indices->len; i++) {
        const char *field = get_field(row, g_array_index(columns->sense_indices, size_t, i));
        if (i == 0 || !is_missing_value(field))
            g_string_append(g_string_append(senses, senses->len ? ";" : ""), field);
    }
    record->type = "";
    for (size_t i = 0; i < columns->column_count; i++) {
        if (columns->items[i].is_document)
            g_string_append(g_string_append(document, document->len ? "_" : ""), get_field(row, i));
        if (columns->items[i].is_type)
            TRY(read_type(columns, &columns->items[i], get_field(row, i), record, err));
    }
    for (size_t side = 0; side < 2; side++)
        if (columns->sentence_columns[side])
            record->sentences[side] = get_field(row, (size_t)(columns->sentence_columns[side] - columns->items));
    for (size_t i = 0; columns->extra_columns[i]; i++)
        columns->extra_fields[i] = get_field(row, (size_t)(columns->extra_columns[i] - columns->items));
    record->extra_fields = columns->extra_fields;
    record->senses = senses->str;
    record->document = document->str;
    return STATUS_OK;
}

bool record_columns_is_label_or_document(const RecordColumns *columns, size_t column_index)
{
    return columns->items[column_index].is_sense || columns->items[column_index].is_document;
}

void record_columns_record_usage(const RecordColumns *columns)
{
    CorpusReader *reader = columns->reader;
    for (const Column *column = columns->items; column < columns->items + columns->column_count; column++) {
        if (column->has_type && column->invalid_type && !reader->options.selects_all_types)
            log_notice("%s:%zu: \"%.80s\" is not a relation type, so the option types keeps such pairs",
                       reader->file_name, column->invalid_type_line, column->invalid_type);
        const char *role = column->is_sense      ? "sense"
                           : column->is_document ? "doc"
                           : column->has_type    ? "type"
                                                 : nullptr;
        bool is_specified =
            column->is_sense && columns->sense_indices->len == string_list_get_count(reader->options.sense_columns);
        if (role && !is_specified && strcmp(role, column->normalised_name) != 0) {
            g_autofree char *description = g_strdup_printf("\"%s\" as %s", column->name, role);
            vocabulary_add_word(reader->alias_columns, description);
        } else if (!role && !column->is_extra && column != columns->sentence_columns[0] &&
                   column != columns->sentence_columns[1] && !is_match(column, STANDARD_PATTERN)) {
            vocabulary_add_word(reader->unused_columns, column->name);
        }
    }
}
