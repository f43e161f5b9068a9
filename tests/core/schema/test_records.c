#include "core/schema/job_result.h"
#include "core/schema/sweep_record.h"
#include "support/assertions.h"

static ArrayMap *write_job_table()
{
    g_autoptr(GPtrArray) results = job_result_array_new();
    JobResult *result = job_result_new();
    g_ptr_array_add(results, result);
    result->spec.id = job_id_from_hash(0xabc);
    result->spec.seed = 7;
    result->dev_f1 = 0.25;
    result->keep_weights = KEEP_WEIGHTS_BEST;
    row_set_integer(result->spec.fields, "hidden", 9);
    ArrayMap *map = array_map_new();
    records_write_table(&JOB_RESULT_SCHEMA, results, map, "jobs");
    return map;
}

TEST(test_table_round_trip_converts_numeric_types)
{
    Error err;
    g_autoptr(ArrayMap) map = write_job_table();
    array_map_put_array(map, "jobs/dev_f1", ARRAY_F32, 1, 0, (float[]){0.25F});
    array_map_put_array(map, "jobs/seed", ARRAY_F64, 1, 0, (double[]){7});
    g_autoptr(GPtrArray) results = job_result_array_new();
    assert_ok(records_read_table(&JOB_RESULT_SCHEMA, map, "jobs", results, &err));
    const JobResult *result = results->pdata[0];
    assert_string_equal(result->spec.id.text, "0000000000000abc");
    assert_int_equal(result->spec.seed, 7);
    assert_near(result->dev_f1, 0.25, 0);
    assert_int_equal(result->keep_weights, KEEP_WEIGHTS_BEST);
    assert_int_equal(job_spec_get_setting(&result->spec, "hidden").integer, 9);
}

TEST(test_invalid_column_is_named)
{
    Error err;
    g_autoptr(GPtrArray) results = job_result_array_new();
    g_autoptr(ArrayMap) missing = write_job_table(), mistyped = write_job_table(), ragged = write_job_table();
    array_map_remove_prefix(missing, "jobs/test_f1");
    assert_input_error(records_read_table(&JOB_RESULT_SCHEMA, missing, "jobs", results, &err),
                       "/jobs/test_f1 is missing");
    array_map_put_array(mistyped, "jobs/seed", ARRAY_F64, 1, 0, (double[]){1.5});
    assert_input_error(records_read_table(&JOB_RESULT_SCHEMA, mistyped, "jobs", results, &err), "/jobs/seed contains");
    array_map_put_array(ragged, "jobs/dev_f1", ARRAY_F64, 2, 0, (double[]){0, 1});
    assert_input_error(records_read_table(&JOB_RESULT_SCHEMA, ragged, "jobs", results, &err),
                       "/jobs/dev_f1 has 2 rows");
}

TEST(test_lists_and_enums_are_parsed_from_stored_strings)
{
    Error err;
    g_autoptr(SweepMetadata) blank = sweep_metadata_new(), metadata = nullptr;
    g_autoptr(Row) row = record_to_row(&SWEEP_METADATA_SCHEMA, blank);
    row_set_string(row, "compare", "word\tframe\nword+frame\tchance");
    row_set_string(row, "classes", "Expansion;Temporal");
    row_set_string(row, "shard", "2/3");
    assert_ok(record_from_row(&SWEEP_METADATA_SCHEMA, row, &metadata, &err));
    assert_string_equal(metadata->comparisons.system_b[1], "chance");
    assert_int_equal(string_list_get_count(metadata->classes), 2);
    assert_int_equal(metadata->shard.index, 2);
    row_set_string(row, "shard", "3/3");
    assert_input_error(record_from_row(&SWEEP_METADATA_SCHEMA, row, &metadata, &err), "shard contains");
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_table_round_trip_converts_numeric_types),
        cmocka_unit_test(test_invalid_column_is_named),
        cmocka_unit_test(test_lists_and_enums_are_parsed_from_stored_strings),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
