#include "data/corpus/reader/finalisation.h"

#include <string.h>

#include "data/corpus/reader/class_filter.h"
#include "data/corpus/segmentation.h"

/* Sets the has_ flags of `corpus`. Splits or frames for only part of a corpus would silently bias the results, so they
   are rejected. */
static Status check_optional_columns(Corpus *corpus, bool is_unlabelled, Error *err)
{
    const Pair *first_pairs[SPLIT_NONE + 1] = {};
    bool has_frames[SPLIT_NONE + 1] = {};
    for (const Pair *pair = corpus->pairs; pair < corpus->pairs + corpus->pair_count; pair++) {
        has_frames[pair->split] |= *pair->frames[0] || *pair->frames[1];
        corpus->has_frames |= has_frames[pair->split];
        corpus->has_documents |= *pair->document != '\0';
        corpus->has_splits |= pair->split != SPLIT_NONE;
        if (!first_pairs[pair->split])
            first_pairs[pair->split] = pair;
    }
    const Pair *unassigned = first_pairs[SPLIT_NONE];
    if (corpus->has_splits && unassigned && !is_unlabelled)
        return INPUT_ERROR(
            err, "%s:%zu: this pair has no split but others do; assign it to train, dev or test, or remove it",
            unassigned->file, unassigned->line);
    for (Split split = 0; split < SPLIT_NONE; split++) {
        if (!first_pairs[split] || has_frames[split])
            continue;
        for (Split other = 0; other < SPLIT_NONE; other++)
            if (has_frames[other] && strcmp(first_pairs[other]->file, first_pairs[split]->file) != 0)
                return INPUT_ERROR(err,
                                   "%s: the file has no frames but %s does; provide frames in every file or in none",
                                   first_pairs[split]->file, first_pairs[other]->file);
    }
    return STATUS_OK;
}

/* Returns the first pair whose id is also that of an earlier pair, `*earlier`; nullptr if the ids are unique. */
static const Pair *find_duplicate_id(const Corpus *corpus, const Pair **earlier)
{
    g_autoptr(GHashTable) pairs_by_id = g_hash_table_new(g_str_hash, g_str_equal);
    for (Pair *pair = corpus->pairs; pair < corpus->pairs + corpus->pair_count; pair++) {
        *earlier = g_hash_table_lookup(pairs_by_id, pair->id);
        if (*earlier)
            return pair;
        g_hash_table_insert(pairs_by_id, (char *)pair->id, pair);
    }
    return nullptr;
}

/* If each split numbers its pairs separately, every id is prefixed with its split, as in dev-1. */
static Status make_ids_unique(Corpus *corpus, Error *err)
{
    const Pair *earlier = nullptr, *duplicate = find_duplicate_id(corpus, &earlier);
    if (duplicate && duplicate->split != earlier->split) {
        for (Pair *pair = corpus->pairs; pair < corpus->pairs + corpus->pair_count; pair++) {
            g_autofree char *id = g_strconcat(split_get_name(pair->split), "-", pair->id, nullptr);
            pair->id = g_string_chunk_insert(corpus->strings, id);
        }
        duplicate = find_duplicate_id(corpus, &earlier);
        if (!duplicate)
            log_notice("%s: the splits have ids in common, so each id is prefixed with its split, as in %s",
                       corpus->path, corpus->pairs[0].id);
    }
    if (!duplicate)
        return STATUS_OK;
    return INPUT_ERROR(
        err, "%s:%zu: duplicate id \"%.80s\", first used at %s:%zu; make the ids unique, or remove the column",
        duplicate->file, duplicate->line, duplicate->id, earlier->file, earlier->line);
}

static bool has_pair_with_senses(const Corpus *corpus, const char *senses)
{
    for (size_t i = 0; i < corpus->pair_count; i++)
        if (strcmp(corpus->pairs[i].senses, senses) == 0)
            return true;
    return false;
}

/* Appends the selected types that occur in the corpus, and logs a notice for each that does not. `text` is empty. */
static void append_relation_types(const CorpusReader *reader, GString *text)
{
    if (reader->options.selects_all_types) {
        g_string_append(text, "relations of all types");
        return;
    }
    for (RelationType type = 0; type < RELATION_UNKNOWN && reader->has_type_field; type++) {
        if (!reader->options.is_type_selected[type])
            continue;
        if (reader->has_type[type])
            g_string_append_printf(text, "%s%s", text->len ? ", " : "", relation_type_get_name(type));
        else
            log_notice("%s: the corpus has no relation of the type %s", reader->corpus->path,
                       relation_type_get_name(type));
    }
    if (text->len)
        g_string_append(text, " relations");
}

/* Returns nullptr if the corpus has no relation types. */
static const char *describe_entrel(const CorpusReader *reader)
{
    if (has_pair_with_senses(reader->corpus, ENTREL_SENSE))
        return "EntRel counted as Expansion";
    if (has_pair_with_senses(reader->corpus, relation_type_get_name(RELATION_ENTREL)))
        return "EntRel as a class of its own";
    return reader->has_type_field || reader->has_type[RELATION_ENTREL] ? "EntRel left out" : nullptr;
}

/* Describes the pairs that were read, which may be fewer types than the options select. Results files store this text,
   so its phrases must not change. */
static const char *describe_conventions(const CorpusReader *reader)
{
    g_autoptr(GString) text = g_string_new("");
    append_relation_types(reader, text);
    const char *entrel = describe_entrel(reader);
    if (entrel)
        g_string_append_printf(text, "%s%s", text->len ? "; " : "", entrel);
    if (reader->uses_section_splits)
        g_string_append_printf(text, "%sWSJ sections split as %s", text->len ? "; " : "",
                               reader->options.section_scheme);
    return g_string_chunk_insert(reader->corpus->strings, text->str);
}

/* A sweep rejects such a pair only if it is tested. */
static void log_missing_documents(const Corpus *corpus)
{
    const Pair *first_pair = nullptr;
    size_t pair_count = 0;
    for (const Pair *pair = corpus->pairs; corpus->has_documents && pair < corpus->pairs + corpus->pair_count; pair++)
        if (!*pair->document && !pair_count++)
            first_pair = pair;
    if (first_pair)
        log_notice("%s:%zu: this pair has no document but others do (%zu of %zu pairs have none); add it, or set the "
                   "option doc_column",
                   first_pair->file, first_pair->line, pair_count, corpus->pair_count);
}

static void log_column_usage(const CorpusReader *reader)
{
    const char *path = reader->corpus->path;
    if (vocabulary_get_size(reader->alias_columns))
        log_notice("%s: reading the column %s", path,
                   string_list_join(vocabulary_get_words(reader->alias_columns), ", "));
    if (vocabulary_get_size(reader->unused_columns) && !reader->is_unlabelled)
        log_notice("%s: unused columns: %.500s (the options sense_column, type_column and doc_column select columns)",
                   path, string_list_join(vocabulary_get_words(reader->unused_columns), ", "));
    const ReadOptions *options = &reader->options;
    if (options->are_types_explicit && !options->selects_all_types && !reader->has_type_field &&
        !reader->is_unlabelled && !reader->has_type[RELATION_ENTREL])
        log_notice("%s: the option types has no effect, because no column contains relation types", path);
}

Status corpus_reader_finalise(CorpusReader *reader, Corpus **corpus, Error *err)
{
    reader->corpus->pairs = g_array_steal(reader->pairs, &reader->corpus->pair_count);
    TRY(check_optional_columns(reader->corpus, reader->is_unlabelled, err));
    TRY(make_ids_unique(reader->corpus, err));
    log_column_usage(reader);
    if (!reader->is_unlabelled)
        log_missing_documents(reader->corpus);
    sense_resolver_log_unknown_labels(reader->sense_resolver);
    reader->corpus->conventions = describe_conventions(reader);
    reader->corpus->classes = sense_resolver_get_classes(reader->sense_resolver);
    if (!reader->is_unlabelled)
        TRY(class_filter_apply(&reader->options, reader->corpus, err));
    reader->corpus->segmentation = segmentation_detect_for_corpus(reader->corpus);
    *corpus = g_steal_pointer(&reader->corpus);
    return STATUS_OK;
}
