/* The codecs of the general column types. */
#include <string.h>

#include "core/schema/record.h"

static Value encode_integer(const void *member)
{
    return value_from_integer(*(const int64_t *)member);
}

static bool decode_integer(Value value, void *member)
{
    *(int64_t *)member = value.integer;
    return true;
}

static Value encode_double(const void *member)
{
    return value_from_double(*(const double *)member);
}

static bool decode_double(Value value, void *member)
{
    *(double *)member = value.real;
    return true;
}

static Value encode_bool(const void *member)
{
    return value_from_integer(*(const bool *)member);
}

static bool decode_bool(Value value, void *member)
{
    *(bool *)member = value.integer;
    return value.integer == 0 || value.integer == 1;
}

static Value encode_string(const void *member)
{
    const char *string = *(const char *const *)member;
    return value_from_string(string ? string : "");
}

static bool decode_string(Value value, void *member)
{
    *(const char **)member = value.string;
    return true;
}

/* JobId and ContentId both consist of their `text`. */
static Value encode_id(const void *member)
{
    return value_from_string(member);
}

static bool decode_id(Value value, void *member)
{
    size_t length = g_strlcpy(member, value.string, ID_LENGTH + 1);
    return length <= ID_LENGTH && !strchr(value.string, '/'); /* an id is a component of file and HDF5 paths */
}

static Value encode_word_list(const void *member)
{
    return value_from_string(string_list_join(*(const StringList *)member, " "));
}

static bool decode_word_list(Value value, void *member)
{
    *(StringList *)member = string_list_split(value.string, " ");
    return true;
}

static Value encode_semicolon_list(const void *member)
{
    return value_from_string(string_list_join(*(const StringList *)member, ";"));
}

static bool decode_semicolon_list(Value value, void *member)
{
    *(StringList *)member = string_list_split(value.string, ";");
    return true;
}

static Value encode_shell_words(const void *member)
{
    g_autoptr(GString) text = g_string_new(nullptr);
    for (StringList word = *(const StringList *)member; word && *word; word++) {
        g_autofree char *quoted = g_shell_quote(*word);
        g_string_append_printf(text, "%s%s", text->len ? " " : "", quoted);
    }
    return value_from_string(text->str);
}

static bool decode_shell_words(Value value, void *member)
{
    g_auto(GStrv) words = nullptr;
    bool is_valid = !*value.string || g_shell_parse_argv(value.string, nullptr, &words, nullptr);
    *(StringList *)member = string_list_intern((StringList)words);
    return is_valid;
}

const ColumnCodec ColumnInteger_codec = {VALUE_INTEGER, "an integer", encode_integer, decode_integer};
const ColumnCodec ColumnDouble_codec = {VALUE_DOUBLE, "a number", encode_double, decode_double};
const ColumnCodec ColumnBool_codec = {VALUE_INTEGER, "0 or 1", encode_bool, decode_bool};
const ColumnCodec ColumnString_codec = {VALUE_STRING, "a string", encode_string, decode_string};
const ColumnCodec ColumnJobId_codec = {VALUE_STRING, "a job id", encode_id, decode_id};
const ColumnCodec ColumnContentId_codec = {VALUE_STRING, "a hash", encode_id, decode_id};
const ColumnCodec ColumnWordList_codec = {VALUE_STRING, "a string", encode_word_list, decode_word_list};
const ColumnCodec ColumnSemicolonList_codec = {VALUE_STRING, "a string", encode_semicolon_list, decode_semicolon_list};
const ColumnCodec ColumnShellWords_codec = {VALUE_STRING, "shell-quoted words", encode_shell_words, decode_shell_words};
