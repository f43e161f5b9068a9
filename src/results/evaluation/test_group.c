#include "results/evaluation/test_group.h"

static ClassificationTask create_task(const ExampleTable *examples, const char *relation)
{
    if (g_str_equal(relation, "all"))
        return (ClassificationTask){examples->class_names, string_list_get_count(examples->class_names),
                                    .is_binary = false};
    return (ClassificationTask){string_list_intern(STRING_LIST(relation)), 2, .is_binary = true};
}

static bool has_test_split(const ExampleTable *examples)
{
    for (size_t i = 0; i < examples->splits->row_count; i++)
        if (g_str_equal(array_get_string(examples->splits, i), "test"))
            return true;
    return false;
}

/* With folds every example is tested once; without, only the test split is. An example that has none of the task's
   classes is predicted but not scored, as is one whose id is in `overlap_ids`, which may be nullptr. */
static void select_test_examples(TestGroup *group, size_t example_count, const Array *overlap_ids)
{
    g_autoptr(GHashTable) excluded_ids = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; overlap_ids && i < overlap_ids->row_count; i++)
        g_hash_table_add(excluded_ids, (void *)array_get_string(overlap_ids, i));
    bool tests_all_examples = group->test_set.fold_count || !has_test_split(group->examples);
    const ExampleTable *examples = group->examples;
    TestSet *test_set = &group->test_set;
    for (size_t i = 0; i < example_count; i++) {
        group->test_index_by_example[i] = NOT_IN_TEST_SET;
        if (!tests_all_examples && !g_str_equal(array_get_string(examples->splits, i), "test"))
            continue;
        group->test_split_indices[group->test_split_count++] = i;
        if (overlap_ids && g_hash_table_contains(excluded_ids, array_get_string(examples->ids, i))) {
            group->overlap_count++;
            continue;
        }
        Label label = classification_task_get_label(&test_set->task, array_get_string(examples->senses, i));
        if (label.class_mask) {
            group->test_index_by_example[i] = test_set->example_count;
            test_set->labels[test_set->example_count++] = label;
        }
    }
}

/* An example without a document name is a document of its own. */
static void assign_document_indices(TestGroup *group, size_t example_count)
{
    const Array *documents = group->examples->documents;
    TestSet *test_set = &group->test_set;
    g_autoptr(GHashTable) numbers_by_name = g_hash_table_new(g_str_hash, g_str_equal); /* the index plus 1 */
    for (size_t i = 0; i < example_count; i++) {
        if (group->test_index_by_example[i] == NOT_IN_TEST_SET)
            continue;
        const char *name = array_get_string(documents, i);
        size_t number = GPOINTER_TO_SIZE(g_hash_table_lookup(numbers_by_name, name));
        if (!number) {
            number = ++test_set->document_count;
            if (*name)
                g_hash_table_insert(numbers_by_name, (void *)name, GSIZE_TO_POINTER(number));
        }
        test_set->document_indices[group->test_index_by_example[i]] = number - 1;
    }
    group->is_sampled_by_example = test_set->document_count < 2 || !g_hash_table_size(numbers_by_name);
    if (!group->is_sampled_by_example)
        return;
    test_set->document_count = test_set->example_count;
    for (size_t i = 0; i < test_set->example_count; i++)
        test_set->document_indices[i] = i;
}

static int64_t get_effective_fold_seed(const JobSpec *spec)
{
    return spec->fold_count ? spec->fold_seed : 0;
}

TestGroup *test_group_new(const EvaluationInput *input, const JobSpec *spec, const char *test_corpus)
{
    const char *corpus = job_spec_get_corpus(spec);
    bool is_transfer = !g_str_equal(corpus, test_corpus);
    const ExampleTable *examples = evaluation_input_get_examples(input, test_corpus);
    size_t example_count = examples->senses->row_count;
    TestGroup *group = g_new(TestGroup, 1);
    *group = (TestGroup){.examples = examples,
                         .corpus = corpus,
                         .test_corpus = test_corpus,
                         .is_transfer = is_transfer,
                         .training_fold_count = (size_t)spec->fold_count,
                         .relation = spec->relation,
                         .fold_seed = get_effective_fold_seed(spec),
                         .name = spec->relation,
                         .test_set = {.task = create_task(evaluation_input_get_examples(input, corpus), spec->relation),
                                      .labels = g_new(Label, example_count),
                                      .document_indices = g_new(uint32_t, example_count),
                                      .fold_count = is_transfer ? 0 : (size_t)spec->fold_count,
                                      .is_scored_by_accuracy = input->metadata->metric == METRIC_ACCURACY},
                         .test_index_by_example = g_new(uint32_t, example_count),
                         .test_split_indices = g_new(uint32_t, example_count),
                         .systems = g_ptr_array_new()};
    select_test_examples(group, example_count,
                         is_transfer ? evaluation_input_get_overlap(input, corpus, test_corpus) : nullptr);
    classification_task_exclude_absent_classes(&group->test_set.task, group->test_set.labels,
                                               group->test_set.example_count);
    assign_document_indices(group, example_count);
    return group;
}

void test_group_free(TestGroup *group)
{
    if (!group)
        return;
    g_ptr_array_unref(group->systems);
    g_free(group->test_set.labels);
    g_free(group->test_set.document_indices);
    g_free(group->test_index_by_example);
    g_free(group->test_split_indices);
    g_free(group);
}

bool test_group_matches_job(const TestGroup *group, const JobSpec *spec, const char *test_corpus)
{
    return g_str_equal(group->test_corpus, test_corpus) && g_str_equal(group->corpus, job_spec_get_corpus(spec)) &&
           g_str_equal(group->relation, spec->relation) && group->training_fold_count == (size_t)spec->fold_count &&
           group->fold_seed == get_effective_fold_seed(spec);
}

void test_group_set_columns(const TestGroup *group, Row *row)
{
    row_set_string(row, "relation", group->relation);
    row_set_string(row, "test_set", group->name);
    row_set_string(row, "corpus", group->corpus);
    row_set_string(row, "test_corpus", group->test_corpus);
    row_set_string(row, "slice", "");
}
