#include "core/base/string_util.h"

#include <stdint.h>
#include <string.h>

#include "core/base/edit_distance.h"
#include "core/base/hash.h"

/* g_intern_string is unsuitable: it never frees its old tables, so its memory is quadratic in the number of jobs. */
const char *string_intern(const char *string)
{
    static GMutex mutex;
    static GStringChunk *strings;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&mutex);
    if (!strings)
        strings = g_string_chunk_new(1 << 16);
    return string ? g_string_chunk_insert_const(strings, string) : nullptr;
}

const char *string_intern_printf(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *string = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return string_intern(string);
}

int string_compare_indirect(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

gint64 string_parse_bounded_integer(const char *text, double max_value)
{
    char *end;
    double number = g_ascii_strtod(text, &end);
    bool is_valid = end > text && !*end && number >= 0 && number <= max_value && number == (double)(gint64)number;
    return is_valid ? (gint64)number : -1;
}

const char *string_get_plural_suffix(size_t count)
{
    return count == 1 ? "" : "s";
}

const char *string_find_nearest(const char *input, const char *const *candidates)
{
    const char *nearest = candidates[0];
    for (size_t min_distance = SIZE_MAX; *candidates; candidates++) {
        size_t distance = edit_distance_compute(input, *candidates);
        if (distance < min_distance) {
            min_distance = distance;
            nearest = *candidates;
        }
    }
    return nearest;
}

static guint hash_list(const void *list)
{
    uint64_t hash = 0;
    for (StringList element = list; *element; element++)
        hash = hash_add_string(hash, *element);
    return (guint)hash;
}

StringList string_list_intern(const char *const *strings)
{
    static GMutex mutex;
    static GHashTable *lists;
    static const char *const EMPTY[] = {nullptr};
    if (!strings || !*strings)
        return EMPTY;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&mutex);
    if (!lists)
        lists = g_hash_table_new(hash_list, (GEqualFunc)g_strv_equal);
    const char **list = g_hash_table_lookup(lists, strings);
    if (!list) {
        list = g_new0(const char *, string_list_get_count(strings) + 1);
        for (size_t i = 0; strings[i]; i++)
            list[i] = string_intern(strings[i]);
        g_hash_table_add(lists, list);
    }
    return list;
}

StringList string_list_append(StringList list, const char *string)
{
    size_t count = string_list_get_count(list);
    g_autofree const char **extended = g_new0(const char *, count + 2);
    for (size_t i = 0; i < count; i++)
        extended[i] = list[i];
    extended[count] = string;
    return string_list_intern(extended);
}

StringList string_list_split(const char *text, const char *separator)
{
    g_auto(GStrv) elements = g_strsplit(text, separator, -1);
    return string_list_intern((StringList)elements);
}

const char *string_list_join(StringList list, const char *separator)
{
    g_autofree char *text = list ? g_strjoinv(separator, (char **)list) : g_strdup("");
    return string_intern(text);
}

size_t string_list_get_count(StringList list)
{
    return list ? g_strv_length((char **)list) : 0;
}

bool string_list_contains(StringList list, const char *string)
{
    return list && g_strv_contains(list, string);
}
