#include "data/corpus/reader/class_filter.h"

#include <string.h>

#include "core/base/vocabulary.h"

constexpr size_t DEFAULT_MIN_SECOND_LEVEL_COUNT = 10;
constexpr size_t MAX_LISTED_CLASS_COUNT = 40;

typedef struct ClassEntry {
    char *name; /* in its first spelling */
    size_t training_count;
    const Pair *last_counted_pair;
} ClassEntry;

typedef struct ClassTable {
    size_t level, min_count;
    GTree *entries; /* ClassEntry, by its name regardless of case */
} ClassTable;

static int compare_names(const void *a, const void *b, void *)
{
    return g_ascii_strcasecmp(a, b);
}

/* Returns the entry for the first `table->level` levels of `sense`, or nullptr if it has fewer. */
static ClassEntry *find_or_add_class(const ClassTable *table, const char *sense)
{
    size_t length = strcspn(sense, ".");
    if (table->level == 2) {
        if (!sense[length])
            return nullptr;
        length += 1 + strcspn(sense + length + 1, ".");
    }
    g_autofree char *name = g_strndup(sense, length);
    ClassEntry *entry = g_tree_lookup(table->entries, name);
    if (!entry) {
        entry = g_new(ClassEntry, 1);
        *entry = (ClassEntry){.name = g_steal_pointer(&name)};
        g_tree_insert(table->entries, entry->name, entry);
    }
    return entry;
}

/* Returns the number of pairs in the training split, or of all pairs if `corpus` has no splits. */
static size_t count_training_pairs(const Corpus *corpus, const ClassTable *table)
{
    size_t training_count = 0;
    for (const Pair *pair = corpus->pairs; pair < corpus->pairs + corpus->pair_count; pair++) {
        bool is_training = pair->split == SPLIT_TRAIN || pair->split == SPLIT_NONE;
        training_count += is_training;
        g_auto(GStrv) senses = g_strsplit(pair->senses, ";", -1);
        for (char **sense = senses; *sense; sense++) {
            ClassEntry *entry = find_or_add_class(table, *sense);
            if (entry && is_training && entry->last_counted_pair != pair) {
                entry->training_count++;
                entry->last_counted_pair = pair;
            }
        }
    }
    return training_count;
}

/* Removes the senses of `pair` that are in no selected class. Returns false, and counts the pair as skipped, if there
   is none left. */
static bool filter_senses(Corpus *corpus, const ClassTable *table, Pair *pair)
{
    g_auto(GStrv) senses = g_strsplit(pair->senses, ";", -1);
    g_autoptr(GString) kept = g_string_new("");
    bool has_level = false;
    for (char **sense = senses; *sense; sense++) {
        const ClassEntry *entry = find_or_add_class(table, *sense);
        has_level |= entry != nullptr;
        if (entry && entry->training_count >= table->min_count)
            g_string_append_printf(kept, "%s%s%s", kept->len ? ";" : "", entry->name, *sense + strlen(entry->name));
    }
    pair->senses = g_string_chunk_insert_const(corpus->strings, kept->str);
    if (!kept->len) {
        const char *reason = !has_level              ? "the sense has no second level"
                             : table->min_count == 1 ? "the class has no training pair"
                                                     : "the class has too few training pairs";
        corpus_add_skipped_pairs(corpus, (SkippedPairs){.reason = reason, .pair_count = 1});
    }
    return kept->len;
}

/* Sets the classes of `corpus`, and logs those that are dropped. */
static void select_classes(Corpus *corpus, const ClassTable *table)
{
    g_autoptr(Vocabulary) names = vocabulary_new();
    g_autoptr(GString) dropped = g_string_new("");
    size_t dropped_count = 0;
    for (GTreeNode *node = g_tree_node_first(table->entries); node; node = g_tree_node_next(node)) {
        const ClassEntry *entry = g_tree_node_value(node);
        if (entry->training_count >= table->min_count)
            vocabulary_add_word(names, entry->name);
        else if (++dropped_count <= MAX_LISTED_CLASS_COUNT)
            g_string_append_printf(dropped, "%s%s (%zu)", dropped->len ? ", " : "", entry->name, entry->training_count);
    }
    corpus->classes = string_list_intern(vocabulary_get_words(names));
    corpus->are_classes_inferred = true;
    if (dropped_count && *corpus->classes)
        log_notice("%s: dropped from every split, for having fewer training pairs than min_class_count (%zu): %s%s",
                   corpus->path, table->min_count, dropped->str, dropped_count > MAX_LISTED_CLASS_COUNT ? ", ..." : "");
}

Status class_filter_apply(const ReadOptions *options, Corpus *corpus, Error *err)
{
    if (!options->infers_classes && options->sense_level == 1 && !options->min_class_count)
        return STATUS_OK;
    g_autoptr(GTree) entries = g_tree_new_full(compare_names, nullptr, g_free, g_free);
    size_t default_min_count = options->sense_level == 2 ? DEFAULT_MIN_SECOND_LEVEL_COUNT : 1;
    ClassTable table = {options->sense_level, options->min_class_count ? options->min_class_count : default_min_count,
                        entries};
    if (!count_training_pairs(corpus, &table))
        table.min_count = 0;
    if (!g_tree_nnodes(entries))
        return INPUT_ERROR(err,
                           "%s: no sense has a second level, as in Contingency.Cause; remove the option sense_level",
                           corpus->path);
    select_classes(corpus, &table);
    if (!*corpus->classes)
        return INPUT_ERROR(err, "%s: no class has %zu training pairs; reduce the option min_class_count", corpus->path,
                           table.min_count);
    size_t kept_count = 0;
    for (size_t i = 0; i < corpus->pair_count; i++)
        if (filter_senses(corpus, &table, &corpus->pairs[i]))
            corpus->pairs[kept_count++] = corpus->pairs[i];
    corpus->pair_count = kept_count;
    return STATUS_OK;
}
