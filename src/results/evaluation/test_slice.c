#include "results/evaluation/test_slice.h"

#include <string.h>

#include "core/base/vocabulary.h"
#include "core/schema/hdf5_paths.h"

static void clear_slice(void *slice)
{
    g_free(((TestSlice *)slice)->is_member);
}

/* Numbers within the names are ordered by value. */
static int compare_by_name(const void *a, const void *b)
{
    return strverscmp(((const TestSlice *)a)->name, ((const TestSlice *)b)->name);
}

/* `values` has the column's value for each example of `group`; an example with "" is in no slice. */
static void append_column_slices(GArray *slices, const TestGroup *group, const char *column_name, const Array *values)
{
    const TestSet *test_set = &group->test_set;
    size_t first_index = slices->len;
    g_autoptr(Vocabulary) distinct_values = vocabulary_new();
    for (size_t i = 0; i < values->row_count; i++) {
        const char *value = array_get_string(values, i);
        if (group->test_index_by_example[i] == NOT_IN_TEST_SET || !*value)
            continue;
        size_t slice_index = first_index + vocabulary_add_word(distinct_values, value);
        if (slice_index == slices->len)
            g_array_append_vals(slices,
                                &(TestSlice){.name = string_intern_printf("%s=%s", column_name, value),
                                             .is_member = g_new0(bool, test_set->example_count)},
                                1);
        g_array_index(slices, TestSlice, slice_index).is_member[group->test_index_by_example[i]] = true;
    }
    for (size_t i = first_index; i < slices->len; i++) {
        TestSlice *slice = &g_array_index(slices, TestSlice, i);
        slice->members = slice_measure_subset(test_set, slice->is_member, true);
        slice->others = slice_measure_subset(test_set, slice->is_member, false);
    }
    if (slices->len > first_index)
        qsort(&g_array_index(slices, TestSlice, first_index), slices->len - first_index, sizeof(TestSlice),
              compare_by_name);
}

GHashTable *test_slices_create_by_group(const EvaluationInput *input, const RunIndex *index)
{
    GHashTable *slices_by_group = g_hash_table_new_full(nullptr, nullptr, nullptr, (GDestroyNotify)g_array_unref);
    for (size_t i = 0; i < index->groups->len; i++) {
        TestGroup *group = index->groups->pdata[i];
        GArray *slices = g_array_new(false, false, sizeof(TestSlice));
        g_array_set_clear_func(slices, clear_slice);
        for (StringList name = input->metadata->slice_names; name && *name; name++) {
            const Array *values = sweep_record_find_examples(input->sweep, group->test_corpus, "all",
                                                             string_intern_printf(COLUMN_SLICE_PREFIX "%s", *name));
            if (values)
                append_column_slices(slices, group, *name, values);
        }
        g_hash_table_insert(slices_by_group, group, slices);
    }
    return slices_by_group;
}

void test_slice_set_columns(const TestSlice *slice, Row *row)
{
    row_set_string(row, "slice", slice->name);
    row_set_integer(row, "pairs", (int64_t)slice->members.example_count);
    row_set_integer(row, "documents", (int64_t)slice->members.document_count);
}

const char *test_slice_find_untestable_reason(const TestSlice *slice, const TestSet *test_set, bool is_contrast)
{
    constexpr uint32_t POSITIVE_CLASS_MASK = 1u << 1;
    static_assert(MIN_SLICE_DOCUMENT_COUNT == 10);
    if (slice->members.document_count < MIN_SLICE_DOCUMENT_COUNT)
        return "the slice has fewer than 10 test documents";
    if (test_set->task.is_binary && !(slice->members.class_mask & POSITIVE_CLASS_MASK))
        return "the slice has no positive pair";
    if (!is_contrast)
        return nullptr;
    if (slice->others.document_count < MIN_SLICE_DOCUMENT_COUNT)
        return "the other pairs have fewer than 10 test documents";
    if (test_set->task.is_binary)
        return slice->others.class_mask & POSITIVE_CLASS_MASK ? nullptr : "the other pairs have no positive pair";
    /* An absent class has an F1 of 0 for both systems, so the two macro averages would differ even if no class did. */
    if (!test_set->is_scored_by_accuracy && slice->members.class_mask != slice->others.class_mask)
        return "the slice and the other pairs have different classes, so their macro-F1 is not comparable";
    return nullptr;
}
