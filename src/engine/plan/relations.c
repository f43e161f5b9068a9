#include "engine/plan/relations.h"

#include <string.h>

#include "core/base/suggestion.h"
/* Adds `sense` and its ancestors: "A.B.C", "A.B" and "A". */
static void add_sense_levels(Vocabulary *names, const char *sense)
{
    g_autofree char *level = g_strdup(sense);
    vocabulary_add_word(names, level);
    for (char *dot; (dot = strrchr(level, '.'));) {
        *dot = '\0';
        vocabulary_add_word(names, level);
    }
}

/* Returns "all", the corpus's valid classes, and every sense that occurs, at each of its levels. */
static Vocabulary *list_valid_relations(const Dataset *dataset)
{
    Vocabulary *names = vocabulary_new();
    vocabulary_add_word(names, RELATION_ALL);
    for (StringList class_name = dataset_get_corpus(dataset)->classes; class_name && *class_name; class_name++)
        add_sense_levels(names, *class_name);
    const uint32_t *field_indices;
    const Array *sense_fields = dataset_get_sense_fields(dataset, &field_indices);
    for (size_t i = 0; i < sense_fields->row_count; i++) {
        g_auto(GStrv) senses = g_strsplit(array_get_string(sense_fields, i), ";", -1);
        for (char **sense = senses; *sense; sense++)
            add_sense_levels(names, *sense);
    }
    return names;
}

/* Returns the element of `names` that matches `input` case-insensitively; otherwise the first whose last level matches
   it, as "Contingency.Cause" does for "Cause"; otherwise a similar one, or nullptr. */
static const char *find_nearest_relation(const char *input, StringList names)
{
    const char *nearest = suggestion_find_name(input, names);
    if (nearest && g_ascii_strcasecmp(nearest, input) == 0)
        return nearest;
    for (; *names; names++) {
        const char *last_dot = strrchr(*names, '.');
        if (last_dot && g_ascii_strcasecmp(last_dot + 1, input) == 0)
            return *names;
    }
    return nearest;
}

/* Returns whether `split` of `job` must contain a pair of the class `class_index`. */
static bool is_class_required(const Job *job, Split split, size_t class_index)
{
    if (!job->task.is_binary && dataset_get_corpus(job->dataset)->are_classes_inferred)
        return false;
    if (split == SPLIT_TRAIN)
        return true;
    if (job->task.is_binary && class_index == 0) /* the negative class is not scored */
        return false;
    if (split == SPLIT_DEV)
        return job->task.is_binary;
    return !job->spec->fold_count; /* the test splits of folds are pooled */
}

static Status check_split(const SweepConfig *config, const Job *job, Split split, Error *err)
{
    const char *corpus_path = dataset_get_corpus(job->dataset)->path;
    bool has_folds = job->spec->fold_count > 0;
    g_autofree char *split_description =
        has_folds ? g_strdup_printf("the %s split of fold %zu", split_get_name(split), (size_t)job->spec->fold_index)
                  : g_strdup_printf("the %s split", split_get_name(split));
    const char *alternative = has_folds ? "reduce folds or change fold_seed" : "cross-validate with \"folds: 10\"";
    Subset subset = job_get_subset(job, split);
    if (!subset.pair_count)
        return INPUT_ERROR(err, "%s: %s is empty; add pairs to it, or %s", corpus_path, split_description, alternative);
    bool is_binary = job->task.is_binary;
    for (size_t class_index = 0; class_index < job->task.class_count; class_index++)
        if (is_class_required(job, split, class_index) && !subset_count_class_members(subset, class_index))
            return INPUT_ERROR(err, "%s: relation: %s of %s has no %s pair for %s; remove %s, or %s",
                               sweep_config_get_location(config, "relation"), split_description, corpus_path,
                               is_binary && class_index == 0 ? "negative" : "positive",
                               job->task.class_names[is_binary ? 0 : class_index],
                               is_binary ? "the relation" : "the pairs of that class", alternative);
    return STATUS_OK;
}

static void log_unscored_classes(const Job *job)
{
    StringList names = nullptr;
    for (size_t class_index = 0; class_index < job->task.class_count; class_index++)
        if (!subset_count_class_members(job->test, class_index))
            names = string_list_append(names, job->task.class_names[class_index]);
    if (names)
        log_notice("%s: the test split has no pair of %s, which macro averages therefore exclude",
                   dataset_get_corpus(job->dataset)->path, string_list_join(names, ", "));
}

static Status check_relation(const SweepConfig *config, const Dataset *dataset, const char *relation, Error *err)
{
    size_t class_count = string_list_get_count(dataset_get_class_names(dataset));
    if (strcmp(relation, RELATION_ALL) == 0 && (class_count < 2 || class_count > MAX_CLASSES))
        return INPUT_ERROR(err,
                           "%s: relation: all requires 2 to %zu classes, but %s has %zu; list the relations instead, "
                           "or change min_class_count",
                           sweep_config_get_location(config, "relation"), MAX_CLASSES,
                           dataset_get_corpus(dataset)->path, class_count);
    g_autoptr(JobSpec) spec = job_spec_new();
    spec->relation = relation;
    spec->fold_count = (int64_t)sweep_config_get_fold_count(config);
    for (size_t fold_index = 0; fold_index < dataset_get_fold_count(dataset); fold_index++) {
        spec->fold_index = (int64_t)fold_index;
        g_autoptr(Job) job = job_new(spec, nullptr, dataset, nullptr);
        for (Split split = SPLIT_TRAIN; split < SPLIT_NONE; split++)
            TRY(check_split(config, job, split, err));
        if (!job->task.is_binary && !spec->fold_count)
            log_unscored_classes(job);
    }
    return STATUS_OK;
}

/* Returns the classes of `dataset`. If they were inferred, omits those that cannot be a binary relation, unless that
   would leave none. */
static StringList list_default_relations(const SweepConfig *config, const Dataset *dataset)
{
    const Corpus *corpus = dataset_get_corpus(dataset);
    StringList class_names = dataset_get_class_names(dataset), usable_names = nullptr, omitted_names = nullptr;
    for (StringList name = class_names; corpus->are_classes_inferred && *name; name++) {
        Error ignored_error;
        StringList *names =
            check_relation(config, dataset, *name, &ignored_error) == STATUS_OK ? &usable_names : &omitted_names;
        *names = string_list_append(*names, *name);
    }
    if (usable_names && omitted_names)
        log_notice("%s: the default relations omit %s, because a split has no pair of them", corpus->path,
                   string_list_join(omitted_names, ", "));
    return usable_names ? usable_names : class_names;
}

Status relations_resolve_axis(SweepConfig *config, const Dataset *dataset, Error *err)
{
    Axis *axis = sweep_config_find_axis(config, "relation");
    if (!axis->location) {
        StringList class_names = list_default_relations(config, dataset);
        g_array_set_size(axis->values, (guint)string_list_get_count(class_names));
        for (size_t i = 0; class_names[i]; i++)
            *axis_get_value(axis, i) = value_from_string(class_names[i]);
    }
    g_autoptr(Vocabulary) valid_relations = list_valid_relations(dataset);
    for (size_t i = 0; i < axis->values->len; i++) {
        Value *value = axis_get_value(axis, i);
        const char *nearest = find_nearest_relation(value->string, vocabulary_get_words(valid_relations));
        if (!nearest)
            return INPUT_ERROR(
                err, "%s: relation: no pair in %s has the sense \"%s\"; use all, or one of %s or their subtypes",
                axis->location, dataset_get_corpus(dataset)->path, value->string,
                string_list_join(dataset_get_class_names(dataset), ", "));
        if (g_ascii_strcasecmp(value->string, nearest) != 0)
            return INPUT_ERROR(err, "%s: relation: no pair in %s has the sense \"%s\"; did you mean \"%s\"?",
                               axis->location, dataset_get_corpus(dataset)->path, value->string, nearest);
        *value = value_from_string(nearest);
        TRY(check_relation(config, dataset, value->string, err));
    }
    return STATUS_OK;
}
