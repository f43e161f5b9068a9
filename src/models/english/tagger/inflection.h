/* Generates the inflected forms of an English word. */
#pragma once

#include <stdint.h>

/* The values are hashed into features, so their order is fixed. */
typedef enum Inflection : uint8_t {
    INFLECTION_NONE,
    INFLECTION_S,    /* plural, or third person singular */
    INFLECTION_PAST, /* past tense or past participle */
    INFLECTION_ING,
    INFLECTION_DEGREE, /* comparative or superlative */
    INFLECTION_COUNT,
} Inflection;

/* `form` is valid until the visitor returns. */
typedef void InflectionVisitor(void *context, const char *form, Inflection inflection);

/* Calls `visit` with `lemma` and each of its forms, in American and British spelling. Only the `pos_tag` values "n",
   "v" and "a" inflect. If the spelling rules allow two forms (visited, visitted), both are generated: the wrong one is
   not a word, so it never matches. */
void inflection_generate_forms(const char *lemma, const char *pos_tag, InflectionVisitor *visit, void *context);
