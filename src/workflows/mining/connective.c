#include "workflows/mining/connective.h"

#include <string.h>

#include "core/base/string_util.h"
#include "core/io/table_reader.h"
#include "models/japanese/syntax/japanese_text.h"

constexpr size_t MAX_CONNECTIVE_COUNT = 10'000;

static const unsigned char JAPANESE_TABLE[] = {
#embed "connectives_ja.tsv" suffix(, 0)
};
static const unsigned char ENGLISH_TABLE[] = {
#embed "connectives_en.tsv" suffix(, 0)
};

const char *connective_get_builtin_table(Language language)
{
    return (const char *)(language == LANGUAGE_JAPANESE ? JAPANESE_TABLE : ENGLISH_TABLE);
}

static void free_connective(void *element)
{
    Connective *connective = element;
    g_free(connective->name);
    g_free(connective->sense);
    g_free(connective->spelling);
    g_strfreev(connective->excluded_next_words);
    g_free(connective->pos_tag);
    g_free(connective);
}

static int compare_by_decreasing_length(const void *left, const void *right)
{
    const Connective *a = *(Connective *const *)left, *b = *(Connective *const *)right;
    return (int)strlen(b->spelling) - (int)strlen(a->spelling);
}

/* Returns the normalised words of `text`. The caller frees them with g_strfreev. */
static char **split_words(const char *text)
{
    g_autofree char *normalised = japanese_text_normalise(text, strlen(text));
    return g_regex_split_simple("[\\s\\x{3000}]+", normalised, 0, 0);
}

static const char *get_field(const TableReader *reader, const char *column_name)
{
    return table_reader_get_field(reader, table_reader_find_column(reader, column_name));
}

static Status add_row(ConnectiveList *connectives, const TableReader *reader, Error *err)
{
    const char *name = get_field(reader, "connective"), *sense = get_field(reader, "sense");
    const char *position = get_field(reader, "place");
    bool joins_clauses = g_ascii_strcasecmp(position, "clause") == 0;
    if (!joins_clauses && *position && g_ascii_strcasecmp(position, "start") != 0)
        return INPUT_ERROR(err, "invalid value \"%s\" in column \"place\"; expected start or clause", position);
    if (!*name || !*sense)
        return INPUT_ERROR(err, "column \"%s\" is empty; specify a connective and its sense",
                           *name ? "sense" : "connective");
    if (connectives->len == MAX_CONNECTIVE_COUNT)
        return INPUT_ERROR(err, "the table exceeds the limit of %zu connectives; check that this is the correct file",
                           MAX_CONNECTIVE_COUNT);
    g_auto(GStrv) words = split_words(name);
    Connective *connective = g_new(Connective, 1);
    *connective = (Connective){.name = g_strdup(name),
                               .sense = g_strdup(sense),
                               .spelling = g_strjoinv("", words),
                               .joins_clauses = joins_clauses,
                               .excluded_next_words = split_words(get_field(reader, "not_before")),
                               .pos_tag = g_strdup(get_field(reader, "tag"))};
    g_ptr_array_add(connectives, connective);
    for (size_t i = 0; i + 1 < connectives->len; i++) {
        const Connective *other = connectives->pdata[i];
        if (other->joins_clauses == joins_clauses && g_ascii_strcasecmp(other->spelling, connective->spelling) == 0 &&
            strcmp(other->sense, sense) != 0)
            return INPUT_ERROR(
                err, "connective \"%s\" already has the sense %s; use one row, with its senses joined by \";\"",
                other->name, other->sense);
    }
    return STATUS_OK;
}

Status connective_read_table(const char *path, Language language, ConnectiveList **connectives, Error *err)
{
    g_autoptr(TextFile) file = nullptr;
    if (path)
        TRY(text_file_open(path, &file, err));
    else
        file = text_file_new_from_string("connectives", connective_get_builtin_table(language));
    g_autoptr(TableReader) reader = nullptr;
    TRY(table_reader_open_file(file, STRING_LIST("connective", "sense"), &reader, err));
    g_autoptr(GPtrArray) result = g_ptr_array_new_with_free_func(free_connective);
    for (;;) {
        bool has_row;
        TRY(table_reader_read_row(reader, &has_row, err));
        if (!has_row)
            break;
        Status status = add_row(result, reader, err);
        if (status != STATUS_OK) {
            error_add_prefix(err, "%s:%zu: ", table_reader_get_file_name(reader), table_reader_get_line_number(reader));
            return status;
        }
    }
    if (result->len == 0)
        return INPUT_ERROR(err, "%s: the table has no rows; add one for each connective",
                           table_reader_get_file_name(reader));
    g_ptr_array_sort(result, compare_by_decreasing_length);
    *connectives = g_steal_pointer(&result);
    return STATUS_OK;
}

/* Returns whether `text` starts with `spelling`, ignoring spaces and ASCII letter case. */
static bool has_spelling_prefix(const char *text, const char *spelling)
{
    for (; *spelling; spelling++, text++) {
        while (*text == ' ')
            text++;
        if (*text != *spelling && (!g_ascii_isalpha(*text) || g_ascii_tolower(*text) != g_ascii_tolower(*spelling)))
            return false;
    }
    return true;
}

bool connective_may_match(const Connective *connective, const char *sentence)
{
    for (; *sentence; sentence = g_utf8_next_char(sentence)) {
        if (has_spelling_prefix(sentence, connective->spelling))
            return true;
        if (!connective->joins_clauses)
            break;
    }
    return false;
}

/* If the words from `first_index` concatenate to `spelling`, returns the index after the last of them; otherwise 0. */
static size_t match_spelling(const char *spelling, const DependencyTree *sentence, size_t first_index)
{
    for (size_t i = first_index; i < sentence->words->len; i++) {
        const TaggedWord *word = dependency_tree_get_word(sentence, i);
        if (g_ascii_strncasecmp(spelling, word->text, word->length) != 0)
            break;
        spelling += word->length;
        if (!*spelling)
            return i + 1;
    }
    return 0;
}

size_t connective_match_words(const Connective *connective, const DependencyTree *sentence, size_t first_index)
{
    size_t end_index = match_spelling(connective->spelling, sentence, first_index);
    if (end_index == 0 || !*connective->pos_tag)
        return end_index;
    return tagged_word_has_tag(dependency_tree_get_word(sentence, end_index - 1), connective->pos_tag) ? end_index : 0;
}

static bool is_number(const TaggedWord *word)
{
    return g_unichar_isdigit(g_utf8_get_char(word->text)) || tagged_word_has_tag(word, "数詞") ||
           tagged_word_has_tag(word, "数");
}

bool connective_is_excluded(const Connective *connective, const DependencyTree *sentence, size_t end_index)
{
    if (end_index >= sentence->words->len)
        return false;
    for (char **word = connective->excluded_next_words; *word; word++)
        if (strcmp(*word, "<number>") == 0 ? is_number(dependency_tree_get_word(sentence, end_index))
                                           : match_spelling(*word, sentence, end_index) > 0)
            return true;
    return false;
}
