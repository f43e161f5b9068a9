#include "results/report/display_names.h"

#include <string.h>

static const char *find_text(DisplayNames display_names, const char *name)
{
    for (size_t i = 0; display_names.names && display_names.names[i]; i++)
        if (g_str_equal(display_names.names[i], name))
            return display_names.texts[i];
    return nullptr;
}

const char *display_names_get_text(DisplayNames display_names, const char *name)
{
    const char *text = find_text(display_names, name), *separator = strchr(name, ':');
    if (text)
        return text;
    /* Rows are grouped by their printed names, so those of different systems must stay different. */
    if (string_list_contains(display_names.texts, name))
        return string_intern_printf("%s (stored name)", name);
    if (!separator)
        return name;
    g_autofree char *model_name = g_strndup(name, (size_t)(separator - name));
    text = find_text(display_names, model_name);
    return text ? string_intern_printf("%s (%s)", text, separator + 1) : name;
}

/* The stored name of a test set is its relation, followed by its corpora or its fold settings. */
static const char *convert_test_set_name(DisplayNames display_names, const Row *row)
{
    const char *relation = row_get_string(row, "relation"),
               *relation_text = display_names_get_text(display_names, relation);
    const char *corpus = row_get_string(row, "corpus"), *test_corpus = row_get_string(row, "test_corpus");
    if (!*corpus)
        return string_intern_printf("%s%s", relation_text, row_get_string(row, "test_set") + strlen(relation));
    const char *corpora = display_names_get_text(display_names, corpus);
    if (!g_str_equal(corpus, test_corpus))
        corpora = string_intern_printf("%s → %s", corpora, display_names_get_text(display_names, test_corpus));
    return !g_str_equal(relation, "all") ? string_intern_printf("%s: %s", relation_text, corpora) : corpora;
}

static void convert_row(DisplayNames display_names, Row *row)
{
    if (row_find_value(row, "test_set"))
        row_set_string(row, "test_set", convert_test_set_name(display_names, row));
    for (StringList column =
             STRING_LIST("system", "a_system", "b_system", "corpus", "test_corpus", "class", "gold", "guess", "sense");
         *column; column++) {
        const char *name = row_find_string(row, *column, nullptr);
        if (name)
            row_set_string(row, *column, display_names_get_text(display_names, name));
    }
    if (!row_find_value(row, "corpora"))
        return;
    StringList corpora = nullptr;
    for (StringList name = string_list_split(row_get_string(row, "corpora"), ", "); *name; name++)
        corpora = string_list_append(corpora, display_names_get_text(display_names, *name));
    row_set_string(row, "corpora", string_list_join(corpora, ", "));
}

ArrayMap *display_names_convert_tables(DisplayNames display_names, const ArrayMap *tables)
{
    ArrayMap *converted_tables = array_map_new();
    for (size_t i = 0; i < array_map_get_count(tables); i++) {
        const char *array_name = array_map_get_array(tables, i)->name;
        if (array_map_find_array(converted_tables, "%s", array_name))
            continue;
        g_autofree char *table_name = g_path_get_dirname(array_name);
        g_autoptr(GPtrArray) rows = array_map_get_rows(tables, table_name);
        for (size_t row_index = 0; row_index < rows->len; row_index++)
            convert_row(display_names, rows_get_row(rows, row_index));
        array_map_put_rows(converted_tables, table_name, rows);
    }
    return converted_tables;
}
