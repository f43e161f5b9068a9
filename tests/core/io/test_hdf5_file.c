#include <errno.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/io/hdf5_copy.h"
#include "core/io/hdf5_library.h"
#include "support/assertions.h"

static ArrayMap *create_sample_arrays()
{
    ArrayMap *arrays = array_map_new();
    for (ArrayType type = ARRAY_U8; type < ARRAY_STRING; type++) {
        char name[] = {'n', '/', (char)('z' - type), 0}; /* creation order is the reverse of name order */
        array_map_put_array(arrays, name, type, 2, type % 2 ? 3 : 0, (uint64_t[]){1, UINT64_MAX >> 2, 3, 4, 5, 6});
    }
    float *large = array_map_allocate_array(arrays, "weights/large", ARRAY_F32, 5000, 0);
    for (size_t i = 0; i < 5000; i++)
        large[i] = (float)i;
    array_map_put_array(arrays, "weights/empty", ARRAY_F32, 0, 4, nullptr);
    array_map_put_strings(arrays, "strings", (const char *[]){"", "談話", "maximum width"}, 3);
    array_map_put_strings(arrays, "no strings", nullptr, 0);
    return arrays;
}

/* Writes a dataset and an attribute, both called `name`, with a type that discosweep itself does not write. */
static void write_foreign_scalar(Hdf5Group *group, const char *name, hid_t stored_type, hid_t memory_type,
                                 const void *value)
{
    g_auto(Hdf5Handle) space = H5Screate(H5S_SCALAR);
    g_auto(Hdf5Handle) dataset =
        H5Dcreate2(group->handle, name, stored_type, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    g_auto(Hdf5Handle) attribute = H5Acreate2(group->handle, name, stored_type, space, H5P_DEFAULT, H5P_DEFAULT);
    assert_true(H5Dwrite(dataset, memory_type, H5S_ALL, H5S_ALL, H5P_DEFAULT, value) >= 0);
    assert_true(H5Awrite(attribute, memory_type, value) >= 0);
}

TEST(test_arrays_round_trip_with_type_and_order)
{
    g_autoptr(ArrayMap) expected = create_sample_arrays(), actual = array_map_new();
    g_autoptr(Hdf5File) output = hdf5_file_create("all.h5");
    assert_true(hdf5_group_write_arrays(hdf5_file_get_root(output), expected, nullptr));
    assert_true(hdf5_file_close(output));
    assert_int_equal(hdf5_count_open_files(), 0);

    g_autoptr(Hdf5File) input = hdf5_file_open("all.h5");
    assert_int_equal(hdf5_count_open_files(), 1);
    assert_true(hdf5_group_read_arrays(hdf5_file_get_root(input), ".", actual));
    assert_int_equal(array_map_get_count(actual), array_map_get_count(expected));
    for (size_t i = 0; i < array_map_get_count(actual); i++) {
        assert_string_equal(array_map_get_array(actual, i)->name, array_map_get_array(expected, i)->name);
        assert_int_equal(array_map_get_array(actual, i)->type, array_map_get_array(expected, i)->type);
    }
    assert_int_equal(array_map_hash_prefix(0, actual, ""), array_map_hash_prefix(0, expected, ""));
}

TEST(test_arrays_are_excluded_by_prefix_and_read_by_path)
{
    g_autoptr(ArrayMap) sample = create_sample_arrays(), actual = array_map_new();
    g_autoptr(Hdf5File) file = hdf5_file_create("some.h5");
    Hdf5Group *root = hdf5_file_get_root(file);
    assert_true(hdf5_group_write_arrays(root, sample, "weights/"));
    assert_false(hdf5_group_has_member(root, "weights/large"));
    assert_true(hdf5_group_read_arrays(root, "weights", actual) && hdf5_group_read_arrays(root, "strings", actual));
    assert_int_equal(array_map_get_count(actual), 1);
    g_auto(GStrv) members = hdf5_group_list_members(root, "n"), no_members = hdf5_group_list_members(root, "weights");
    assert_int_equal(g_strv_length(members), ARRAY_STRING);
    assert_null(*no_members);
    assert_null(hdf5_group_open(root, "weights"));
}

TEST(test_member_is_copied_and_group_outlives_file)
{
    g_autoptr(ArrayMap) expected = create_sample_arrays(), actual = array_map_new();
    g_autoptr(Hdf5File) source = hdf5_file_create("source.h5");
    Hdf5File *destination = hdf5_file_create("destination.h5");
    g_autoptr(Hdf5Group) group = hdf5_group_create(hdf5_file_get_root(destination), "copy");
    assert_true(hdf5_group_write_arrays(hdf5_file_get_root(source), expected, nullptr));
    assert_true(hdf5_group_copy_member(group, hdf5_file_get_root(source), "weights"));
    hdf5_file_free(destination);
    assert_true(hdf5_group_read_arrays(group, "weights/large", actual));
    assert_int_equal(array_map_hash_prefix(0, actual, ""), array_map_hash_prefix(0, expected, "weights/large"));
}

TEST(test_attributes_round_trip_with_type)
{
    g_autoptr(Row) expected = row_new();
    row_set_integer(expected, "count", -7);
    row_set_double(expected, "alpha", 0.05);
    g_autofree char *long_string = g_strnfill(100'000, 'x'); /* exceeds the 64 kB limit of an object header message */
    row_set_string(expected, "sweep", long_string);
    row_set_string(expected, "blank", "");
    g_autoptr(Hdf5File) file = hdf5_file_create("attributes.h5");
    assert_true(hdf5_group_write_attributes(hdf5_file_get_root(file), expected));
    g_autoptr(Row) actual = hdf5_group_read_attributes(hdf5_file_get_root(file));
    assert_int_equal(actual->field_count, expected->field_count);
    for (size_t i = 0; i < expected->field_count; i++) {
        Field field = expected->fields[i];
        assert_int_equal(row_get_value(actual, field.name).type, field.value.type);
        assert_int_equal(value_compare(row_get_value(actual, field.name), field.value), 0);
    }
}

TEST(test_foreign_types_are_converted_when_read)
{
    g_autoptr(Hdf5File) file = hdf5_file_create("foreign.h5");
    Hdf5Group *root = hdf5_file_get_root(file);
    g_auto(Hdf5Handle) fixed_ascii = H5Tcopy(H5T_C_S1), variable_ascii = H5Tcopy(H5T_C_S1);
    H5Tset_size(fixed_ascii, 3);
    H5Tset_strpad(fixed_ascii, H5T_STR_NULLPAD);
    H5Tset_size(variable_ascii, H5T_VARIABLE);
    write_foreign_scalar(root, "int16", H5T_STD_I16BE, H5T_NATIVE_INT, &(int){-300});
    write_foreign_scalar(root, "uint16", H5T_STD_U16LE, H5T_NATIVE_INT, &(int){60'000});
    write_foreign_scalar(root, "float32", H5T_IEEE_F32BE, H5T_NATIVE_DOUBLE, &(double){0.25});
    write_foreign_scalar(root, "fixed", fixed_ascii, fixed_ascii, "abc");
    write_foreign_scalar(root, "variable", variable_ascii, variable_ascii, &(const char *){"defg"});

    g_autoptr(ArrayMap) arrays = array_map_new();
    assert_true(hdf5_group_read_arrays(root, ".", arrays));
    assert_near(array_get_number(array_map_find_array(arrays, "int16"), 0), -300, 0);
    assert_near(array_get_number(array_map_find_array(arrays, "uint16"), 0), 60'000, 0);
    assert_near(array_get_number(array_map_find_array(arrays, "float32"), 0), 0.25, 0);
    assert_string_equal(array_get_string(array_map_find_array(arrays, "fixed"), 0), "abc");
    assert_string_equal(array_get_string(array_map_find_array(arrays, "variable"), 0), "defg");

    g_autoptr(Row) attributes = hdf5_group_read_attributes(root);
    assert_int_equal(row_get_integer(attributes, "int16"), -300);
    assert_int_equal(row_get_integer(attributes, "uint16"), 60'000);
    assert_near(row_get_double(attributes, "float32"), 0.25, 0);
    assert_string_equal(row_get_string(attributes, "fixed"), "abc");
    assert_string_equal(row_get_string(attributes, "variable"), "defg");
}

TEST(test_read_fails_for_compound_type_or_impossible_shape)
{
    g_autoptr(Hdf5File) file = hdf5_file_create("unsupported.h5");
    Hdf5Group *root = hdf5_file_get_root(file);
    g_auto(Hdf5Handle) compound = H5Tcreate(H5T_COMPOUND, sizeof(int));
    H5Tinsert(compound, "member", 0, H5T_NATIVE_INT);
    write_foreign_scalar(root, "compound", compound, compound, &(int){1});

    /* A chunked dataset takes no disk space until it is written. */
    g_auto(Hdf5Handle) space = H5Screate_simple(2, (hsize_t[]){1ULL << 31, 1ULL << 31}, nullptr);
    g_auto(Hdf5Handle) layout = H5Pcreate(H5P_DATASET_CREATE);
    H5Pset_chunk(layout, 2, (hsize_t[]){1024, 1024});
    g_auto(Hdf5Handle) dataset =
        H5Dcreate2(root->handle, "huge", H5T_STD_I8LE, space, H5P_DEFAULT, layout, H5P_DEFAULT);
    assert_true(dataset >= 0);

    g_autoptr(ArrayMap) arrays = array_map_new();
    assert_false(hdf5_group_read_arrays(root, "compound", arrays));
    assert_false(hdf5_group_read_arrays(root, "huge", arrays));
}

/* Returns whether a write beyond RLIMIT_FSIZE is reported by the write, by errno and by hdf5_file_close. */
static bool is_write_failure_reported()
{
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){4096, 4096});
    g_autoptr(ArrayMap) arrays = create_sample_arrays();
    g_autoptr(Hdf5File) file = hdf5_file_create("full.h5");
    g_autoptr(Hdf5Group) group = hdf5_group_create(hdf5_file_get_root(file), "runs");
    return !hdf5_group_write_arrays(group, arrays, nullptr) && hdf5_get_last_errno() == EFBIG && !hdf5_file_close(file);
}

/* Runs in a child process, since the file size limit is irreversible and the failed file stays open. */
TEST(test_write_failure_is_reported_without_crash)
{
    pid_t child = fork();
    if (child == 0)
        _exit(is_write_failure_reported() ? 0 : 1);
    int wait_status;
    assert_int_equal(waitpid(child, &wait_status, 0), child);
    assert_int_equal(wait_status, 0);
}

TEST(test_open_fails_for_other_file_format)
{
    const char *path = write_text_file("text.h5", "words");
    assert_null(hdf5_file_open(path));
    assert_false(hdf5_has_signature(path));
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_arrays_round_trip_with_type_and_order),
        cmocka_unit_test(test_arrays_are_excluded_by_prefix_and_read_by_path),
        cmocka_unit_test(test_member_is_copied_and_group_outlives_file),
        cmocka_unit_test(test_attributes_round_trip_with_type),
        cmocka_unit_test(test_foreign_types_are_converted_when_read),
        cmocka_unit_test(test_read_fails_for_compound_type_or_impossible_shape),
        cmocka_unit_test(test_write_failure_is_reported_without_crash),
        cmocka_unit_test(test_open_fails_for_other_file_format),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
