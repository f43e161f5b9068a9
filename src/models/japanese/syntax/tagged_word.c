#include "models/japanese/syntax/tagged_word.h"

#include <string.h>

/* `column` points into a comma-separated list. */
static bool is_column_equal(const char *column, const char *tag)
{
    size_t length = strlen(tag);
    return strncmp(column, tag, length) == 0 && (column[length] == ',' || !column[length]);
}

bool tagged_word_has_pos(const TaggedWord *word, const char *tag)
{
    return is_column_equal(word->features, tag);
}

bool tagged_word_has_tag(const TaggedWord *word, const char *tag)
{
    const char *comma = strchr(word->features, ',');
    return is_column_equal(word->features, tag) || (comma && is_column_equal(comma + 1, tag));
}

WordRole tagged_word_get_role(const TaggedWord *word)
{
    const char *pos = word->features;
    if (is_column_equal(pos, "助詞") || is_column_equal(pos, "助動詞") || is_column_equal(pos, "判定詞") ||
        is_column_equal(pos, "接尾辞"))
        return WORD_ROLE_FUNCTION;
    if (is_column_equal(pos, "特殊") || is_column_equal(pos, "記号") || is_column_equal(pos, "補助記号") ||
        is_column_equal(pos, "空白"))
        return WORD_ROLE_PUNCTUATION;
    return WORD_ROLE_CONTENT;
}
