#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "core/base/array_map.h"
#include "support/assertions.h"

TEST(test_serialised_map_loads_with_aligned_arrays)
{
    g_autoptr(ArrayMap) map = array_map_new();
    array_map_put_array(map, "odd", ARRAY_U8, 3, 0, "abc");
    memset(array_map_allocate_array(map, "large", ARRAY_F32, 1001, 33), 1, sizeof(float) * 1001 * 33);
    array_map_put_strings(map, "words/all", (const char *[]){"a", "", "語"}, 3);
    array_map_put_array(map, "empty", ARRAY_I64, 0, 0, nullptr);
    int file = memfd_create("block", 0);
    assert_true(array_map_serialise(map, file));
    g_autoptr(ArrayMap) mapped = array_map_load_mapped(file);
    close(file);
    assert_int_equal(array_map_hash_prefix(0, mapped, ""), array_map_hash_prefix(0, map, ""));
    assert_string_equal(array_get_string(array_map_find_array(mapped, "words/%s", "all"), 2), "語");
    for (size_t i = 0; i < array_map_get_count(mapped); i++)
        assert_int_equal((uintptr_t)array_map_get_array(mapped, i)->data % 64, 0);
}

TEST(test_prefixes_are_linked_replaced_and_removed)
{
    g_autoptr(ArrayMap) owner = array_map_new(), view = array_map_new();
    array_map_put_array(owner, "a/x", ARRAY_U8, 1, 0, "1");
    array_map_put_array(owner, "ab/x", ARRAY_U8, 1, 0, "2");
    array_map_put_array(owner, "a/x", ARRAY_U8, 1, 0, "3");
    array_map_link_prefix(view, "b/", owner, "a/");
    assert_int_equal(array_map_get_count(view), 1);
    assert_ptr_equal(array_map_get_data(view, "b/x"), array_map_get_data(owner, "a/x"));
    array_map_remove_prefix(view, "b/");
    assert_memory_equal(array_map_get_data(owner, "a/x"), "3", 1);
    array_map_remove_prefix(owner, "a/");
    assert_null(array_map_find_array(owner, "a/x"));
    assert_non_null(array_map_find_array(owner, "ab/x"));
}

TEST(test_column_has_widest_type_and_blank_defaults)
{
    g_autoptr(GPtrArray) rows = rows_new();
    Row *first = rows_add_row(rows), *second = rows_add_row(rows);
    row_set_integer(first, "rate", 1);
    row_set_double(second, "rate", 0.5);
    row_set_double(first, "mixed", 0.1);
    row_set_string(second, "mixed", "auto");
    row_set_integer(second, "late", 4);
    g_autoptr(ArrayMap) map = array_map_new();
    array_map_put_rows(map, "t", rows);
    g_autoptr(GPtrArray) read = array_map_get_rows(map, "t");
    assert_int_equal(array_map_find_array(map, "t/rate")->type, ARRAY_F64);
    assert_near(row_get_double(rows_get_row(read, 0), "rate"), 1, 0);
    assert_string_equal(row_get_string(rows_get_row(read, 0), "mixed"), "0.1");
    assert_true(value_is_blank(*row_find_value(rows_get_row(read, 0), "late")));
    assert_ptr_equal(rows_find_row(read, "mixed", "auto"), rows_get_row(read, 1));
}

TEST(test_row_deserialisation_rejects_truncated_field)
{
    g_autoptr(Row) row = row_new();
    row_set_string(row, "blank", "");
    row_set_integer(row, "seed", INT64_MIN);
    row_set_double(row, "f1", 1. / 3);
    row_set_string(row, "model", "word+frame");
    g_autoptr(GString) bytes = g_string_new(nullptr);
    row_serialise(row, bytes);
    size_t complete_field_count = 0;
    for (size_t size = 1; size <= bytes->len; size++) {
        g_autofree char *prefix = g_memdup2(bytes->str, size);
        g_autoptr(Row) read = row_deserialise(prefix, size);
        if (!read)
            continue;
        assert_int_equal(read->field_count, ++complete_field_count);
        assert_ptr_equal(read->fields[complete_field_count - 1].name, row->fields[complete_field_count - 1].name);
        assert_int_equal(read->fields[complete_field_count - 1].value.integer,
                         row->fields[complete_field_count - 1].value.integer);
    }
    assert_int_equal(complete_field_count, row->field_count);
}

TEST(test_double_is_formatted_with_shortest_round_trip)
{
    g_autoptr(GString) text = g_string_new(nullptr);
    value_append_text(text, value_from_double(0.1));
    value_append_text(g_string_append_c(text, ' '), value_from_double(0.1 + 0.2));
    assert_string_equal(text->str, "0.1 0.30000000000000004");
}

TEST(test_required_array_is_converted_or_rejected)
{
    Error err;
    const Array *array;
    g_autoptr(ArrayMap) map = array_map_new();
    array_map_put_array(map, "indices", ARRAY_F64, 2, 0, (double[]){3, 7});
    array_map_put_array(map, "fractions", ARRAY_F64, 1, 0, (double[]){0.5});
    assert_ok(array_map_require_array(map, "indices", ARRAY_U32, 2, 0, &array, &err));
    assert_memory_equal(array->data, ((uint32_t[]){3, 7}), 8);
    assert_input_error(array_map_require_array(map, "indices", ARRAY_U32, 3, 0, nullptr, &err), "shape (2)");
    assert_input_error(array_map_require_array(map, "indices", ARRAY_STRING, 2, 0, nullptr, &err), "expected strings");
    assert_input_error(array_map_require_array(map, "fractions", ARRAY_U32, 1, 0, nullptr, &err), "0.5");
    assert_input_error(array_map_require_array(map, "absent", ARRAY_U32, 1, 0, nullptr, &err), "absent is missing");
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_serialised_map_loads_with_aligned_arrays),
        cmocka_unit_test(test_prefixes_are_linked_replaced_and_removed),
        cmocka_unit_test(test_column_has_widest_type_and_blank_defaults),
        cmocka_unit_test(test_row_deserialisation_rejects_truncated_field),
        cmocka_unit_test(test_double_is_formatted_with_shortest_round_trip),
        cmocka_unit_test(test_required_array_is_converted_or_rejected),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
