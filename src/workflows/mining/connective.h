/* The connectives that signal a discourse relation. They come from a table, which the user can replace. */
#pragma once

#include "core/base/error.h"
#include "models/japanese/syntax/dependency_tree.h"

typedef enum Language : uint8_t { LANGUAGE_JAPANESE, LANGUAGE_ENGLISH } Language;

/* One row of the table. Owns its strings. */
typedef struct Connective {
    char *name, *sense;
    char *spelling;     /* the normalised name, without spaces */
    bool joins_clauses; /* otherwise it starts a sentence */
    /* The column not_before, nullptr-terminated: a match followed by one of these is not a connective. "<number>"
       matches any number. */
    char **excluded_next_words;
    char *pos_tag; /* the required part of speech of its last word; "" for any */
} Connective;

/* Owned Connective pointers, sorted by decreasing length of spelling. Declare a variable with g_autoptr(GPtrArray). */
typedef GPtrArray ConnectiveList;

/* Returns the text of the built-in table for `language`, a static string. */
const char *connective_get_builtin_table(Language language);
/* Reads the table at `path`, or the built-in table for `language` if `path` is nullptr. The caller frees
   `*connectives`. */
[[nodiscard]] Status connective_read_table(const char *path, Language language, ConnectiveList **connectives,
                                           Error *err);

/* A fast filter on unsegmented text: returns false only if `connective` cannot match in `sentence`. */
bool connective_may_match(const Connective *connective, const char *sentence);
/* If complete words of `sentence` from `first_index` spell `connective`, in any letter case, returns the index after
   the last of them; otherwise returns 0. */
size_t connective_match_words(const Connective *connective, const DependencyTree *sentence, size_t first_index);
/* Returns whether the words of `sentence` from `end_index`, the end of a match, start with an excluded word. */
bool connective_is_excluded(const Connective *connective, const DependencyTree *sentence, size_t end_index);
