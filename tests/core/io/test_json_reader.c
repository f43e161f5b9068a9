#include "core/io/json_reader.h"
#include "support/assertions.h"

/* Sets `members` to the line number and the member "k" of each value in `text`. */
static Status read_members(const char *text, GString *members, Error *err)
{
    g_string_truncate(members, 0);
    g_autoptr(TextFile) file = nullptr;
    TRY(text_file_open(write_text_file("json", text), &file, err));
    g_autoptr(JsonReader) reader = json_reader_new(file);
    for (const json_t *value;;) {
        TRY(json_reader_read_value(reader, &value, err));
        if (!value)
            return STATUS_OK;
        g_string_append_printf(members, "%zu:%s ", json_reader_get_line_number(reader),
                               json_string_value(json_find_member(value, "k")));
    }
}

TEST(test_json_reader_reads_values_from_lines_or_top_level_array)
{
    Error err;
    g_autoptr(GString) members = g_string_new("");
    assert_ok(read_members("{\"k\": \"caf\\u00e9\"}\r\n\r\n{\"K\": \"\\ud83d\\ude00\"}", members, &err));
    assert_string_equal(members->str, "1:café 3:😀 ");
    assert_ok(read_members("[\n {\n  \"k\": \"a\"\n },\n {\"k\": \"b\"}\n]\n", members, &err));
    assert_string_equal(members->str, "2:a 5:b ");
}

TEST(test_json_reader_rejects_malformed_input_with_line_number)
{
    Error err;
    g_autoptr(GString) members = g_string_new("");
    assert_input_error(read_members("{\"k\": \"a\"}\n{\"k\": \"b", members, &err), "json:2: invalid JSON");
    assert_input_error(read_members("[{\"k\": \"a\"},\n", members, &err), "truncated");
    assert_input_error(read_members("{\"k\": \"a\", \"k\": \"b\"}", members, &err), "duplicate");
    g_autofree char *deeply_nested = g_strnfill(100'000, '[');
    assert_input_error(read_members(deeply_nested, members, &err), "limit of 2048");
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_json_reader_reads_values_from_lines_or_top_level_array),
        cmocka_unit_test(test_json_reader_rejects_malformed_input_with_line_number),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
