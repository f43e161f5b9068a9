#include "data/corpus/reader/sense_resolver.h"

#include <string.h>

#include "core/base/error.h"
#include "core/base/suggestion.h"
#include "core/base/vocabulary.h"
#include "data/corpus/reader/name_list.h"
#include "data/corpus/reader/pdtb_senses.h"
#include "data/corpus/tokeniser.h"

constexpr size_t MAX_REPORTED_LABEL_COUNT = 20;
constexpr size_t MAX_LISTED_CLASS_COUNT = 100;
constexpr long MAX_REPORTED_LABEL_LENGTH = 60; /* characters */

static const char *const PDTB_CLASSES[] = {"Comparison", "Contingency", "Expansion", "Temporal", nullptr};

typedef struct UnknownLabel {
    char *name, *first_location;
    bool is_class; /* otherwise a subtype */
    size_t occurrence_count;
} UnknownLabel;

struct SenseResolver {
    StringList classes;
    StringList subtypes; /* nullptr for a custom label set, which accepts any subtype */
    /* The first spelling of each level, by its lower-case form; nullptr unless any class is accepted. */
    GHashTable *spellings;
    UnknownLabel unknown_labels[MAX_REPORTED_LABEL_COUNT];
    size_t unknown_label_count;
    size_t unreported_count;     /* occurrences of unknown labels that did not fit in `unknown_labels` */
    Vocabulary *unknown_classes; /* the first levels that are not classes, in their first spelling */
    bool has_complete_sense, has_completed_sense; /* a label started with a class; with a subtype */
    GString *sense, *result;
    GHashTable *result_senses; /* the set of senses in `result` */
};

/* Returns the first spelling of `level`, which `resolver` owns. */
static const char *find_or_add_spelling(SenseResolver *resolver, const char *level)
{
    g_autofree char *key = g_ascii_strdown(level, -1);
    char *spelling = g_hash_table_lookup(resolver->spellings, key);
    if (!spelling) {
        spelling = g_strdup(level);
        g_hash_table_insert(resolver->spellings, g_steal_pointer(&key), spelling);
    }
    return spelling;
}

SenseResolver *sense_resolver_new(StringList classes, bool accepts_any_class)
{
    SenseResolver *resolver = g_new(SenseResolver, 1);
    *resolver = (SenseResolver){.classes = classes ? classes : string_list_intern(PDTB_CLASSES),
                                .subtypes = classes ? nullptr : pdtb_senses_list_subtypes(),
                                .unknown_classes = vocabulary_new(),
                                .sense = g_string_new(""),
                                .result = g_string_new(""),
                                .result_senses = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr)};
    if (accepts_any_class)
        resolver->spellings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    return resolver;
}

void sense_resolver_free(SenseResolver *resolver)
{
    if (!resolver)
        return;
    for (size_t i = 0; i < resolver->unknown_label_count; i++) {
        g_free(resolver->unknown_labels[i].name);
        g_free(resolver->unknown_labels[i].first_location);
    }
    vocabulary_free(resolver->unknown_classes);
    g_string_free(resolver->sense, true);
    g_string_free(resolver->result, true);
    g_hash_table_unref(resolver->result_senses);
    g_clear_pointer(&resolver->spellings, g_hash_table_unref);
    g_free(resolver);
}

StringList sense_resolver_get_classes(const SenseResolver *resolver)
{
    return resolver->classes;
}

bool sense_resolver_has_class(const SenseResolver *resolver, const char *labels)
{
    g_autofree char *class_name = g_strndup(labels, strcspn(labels, ".;"));
    return name_list_find_name(resolver->classes, g_strstrip(class_name));
}

static void record_unknown_label(SenseResolver *resolver, const char *name, bool is_class, const char *file,
                                 size_t line)
{
    g_autofree char *short_name = g_utf8_substring(name, 0, MIN(g_utf8_strlen(name, -1), MAX_REPORTED_LABEL_LENGTH));
    for (size_t i = 0; i < resolver->unknown_label_count; i++) {
        UnknownLabel *label = &resolver->unknown_labels[i];
        if (label->is_class == is_class && g_ascii_strcasecmp(label->name, short_name) == 0) {
            label->occurrence_count++;
            return;
        }
    }
    if (resolver->unknown_label_count == MAX_REPORTED_LABEL_COUNT)
        resolver->unreported_count++;
    else
        resolver->unknown_labels[resolver->unknown_label_count++] =
            (UnknownLabel){g_steal_pointer(&short_name), g_strdup_printf("%s:%zu", file, line), is_class, 1};
}

/* Like strsep, but strips spaces, and the brackets and quotes of a Python list that pandas wrote. */
static char *split_next_item(char **cursor, const char *separators)
{
    static const char PADDING[] = " []'\"";
    char *item = strsep(cursor, separators);
    item += strspn(item, PADDING);
    for (char *end = item + strlen(item); end > item && strchr(PADDING, end[-1]);)
        *--end = '\0';
    return item;
}

static void record_unknown_class(SenseResolver *resolver, const char *name)
{
    size_t class_count = vocabulary_get_size(resolver->unknown_classes);
    if (*name && class_count <= MAX_LISTED_CLASS_COUNT &&
        (!class_count || !name_list_find_name(vocabulary_get_words(resolver->unknown_classes), name)))
        vocabulary_add_word(resolver->unknown_classes, name);
}

/* If `name` is a PDTB subtype and the classes are PDTB's, sets resolver->sense to its complete sense and returns true.
 */
static bool complete_sense(SenseResolver *resolver, const char *name)
{
    const char *parent = pdtb_senses_find_parent(name);
    if (!parent || !resolver->subtypes || g_ascii_strcasecmp(name, "EntRel") == 0) /* that is a relation type */
        return false;
    g_string_printf(resolver->sense, "%s.%s", parent, name_list_find_name(resolver->subtypes, name));
    resolver->has_completed_sense = true;
    return true;
}

/* Adds the canonical form of `label`, one sense with its levels separated by dots, to the result. */
static void add_sense(SenseResolver *resolver, char *label, bool may_omit_class, const char *file, size_t line)
{
    const char *level = split_next_item(&label, ".");
    const char *class_name = name_list_find_name(resolver->classes, level);
    GString *sense = resolver->sense, *result = resolver->result;
    /* PDTB's senses keep their standard spelling, so that they match those of other corpora. */
    StringList subtypes = class_name || !resolver->spellings ? resolver->subtypes : nullptr;
    if (!class_name && resolver->spellings && *level)
        class_name = find_or_add_spelling(resolver, level);
    if (class_name) {
        g_string_assign(sense, class_name);
        resolver->has_complete_sense = true;
    } else {
        record_unknown_class(resolver, level);
        if (!may_omit_class || !complete_sense(resolver, level)) {
            if (*level || label)
                record_unknown_label(resolver, level, true, file, line);
            return;
        }
    }
    while (label) {
        level = split_next_item(&label, ".");
        if (!*level)
            continue;
        const char *subtype = subtypes ? name_list_find_name(subtypes, level) : level;
        if (!subtype && !resolver->spellings)
            record_unknown_label(resolver, level, false, file, line);
        g_string_append(g_string_append_c(sense, '.'), subtype ? subtype : level);
    }
    if (g_hash_table_add(resolver->result_senses, g_strdup(sense->str)))
        g_string_append(g_string_append(result, result->len ? ";" : ""), sense->str);
}

const char *sense_resolver_resolve_labels(SenseResolver *resolver, const char *labels, bool may_omit_class,
                                          const char *file, size_t line)
{
    g_autoptr(GString) normalised = g_string_new("");
    tokeniser_normalise_whitespace(normalised, labels);
    g_string_truncate(resolver->result, 0);
    g_hash_table_remove_all(resolver->result_senses);
    for (char *cursor = normalised->str; cursor;)
        add_sense(resolver, split_next_item(&cursor, ";,|"), may_omit_class, file, line);
    return resolver->result->str;
}

void sense_resolver_log_unknown_labels(const SenseResolver *resolver)
{
    for (size_t i = 0; i < resolver->unknown_label_count; i++) {
        const UnknownLabel *label = &resolver->unknown_labels[i];
        g_autofree char *occurrences =
            label->occurrence_count > 1 ? g_strdup_printf(" (%zu times)", label->occurrence_count) : g_strdup("");
        const char *nearest =
            suggestion_find_name(label->name, label->is_class ? resolver->classes : resolver->subtypes);
        log_notice("%s: \"%s\"%s is not %s%s%s", label->first_location, label->name, occurrences,
                   label->is_class ? "a class, so that sense is ignored"
                                   : "a PDTB sense, so it counts only for the levels above it",
                   nearest ? "; the nearest is " : "", nearest ? nearest : "");
    }
    if (resolver->unreported_count)
        log_notice("%zu more labels are unknown", resolver->unreported_count);
}

char *sense_resolver_list_unknown_classes(const SenseResolver *resolver)
{
    size_t class_count = vocabulary_get_size(resolver->unknown_classes);
    return g_strconcat(string_list_join(vocabulary_get_words(resolver->unknown_classes), ","),
                       class_count > MAX_LISTED_CLASS_COUNT ? ",..." : "", nullptr);
}

bool sense_resolver_has_only_subtypes(const SenseResolver *resolver)
{
    return resolver->has_completed_sense && !resolver->has_complete_sense;
}
