#include "core/io/table_reader.h"
#include "support/assertions.h"

/* Sets `fields` to the columns a and b of each row of `text`, as [a][b]. */
static Status read_fields(const char *text, GString *fields, Error *err)
{
    g_string_truncate(fields, 0);
    g_autoptr(TableReader) table = nullptr;
    TRY(table_reader_open(write_text_file("table", text), (const char *[]){"a", "b", nullptr}, &table, err));
    for (bool has_row;;) {
        TRY(table_reader_read_row(table, &has_row, err));
        if (!has_row)
            return STATUS_OK;
        g_string_append_printf(fields, "[%s][%s]", table_reader_get_field(table, table_reader_find_column(table, "a")),
                               table_reader_get_field(table, table_reader_find_column(table, "b")));
    }
}

TEST(test_table_reader_parses_fields_in_every_dialect)
{
    static const char *const cases[][2] = {
        {"a\tb\n\" lone\tx\ny\tz \" w \"\n", "[\" lone][x][y][z \" w \"]"},
        {"a\tb\n\" word \"\tx\n", "[\" word \"][x]"},
        {",a,b\n0,\"x, \"\"y\"\"\",z\n", "[x, \"y\"][z]"},
        {"a,b\n\"two\nlines\",x\ny,\"three\nmore\nlines\"\n", "[two\nlines][x][y][three\nmore\nlines]"},
        {"\"a\"\t\"b\"\n\"1\"\t\"x \\\"y\\\"\"\t\"z\"\n", "[x \"y\"][z]"},
        {"\"a\" \"b\"\n\"1\" \"x y\" \"z\"\n\"2\" \"\\\" w\" NA\n", "[x y][z][\" w][NA]"},
        {"sep=;\r\nTitle;\r\n;\r\n B ;A\r\n\"x;y\";z\r\n;\r\n", "[z][x;y]"},
        {"\"a\",\"b\"\n\"x \\\"\" y\nz\",\"w\"\n", "[x \\\" y\nz][w]"},
        {"a,b\nx,y\na,b\nz,w,,\n", "[x][y][z][w]"},
        {"a,b\nthe 5\" nail,\"x, y\"\n", "[the 5\" nail][x, y]"},
    };
    Error err;
    g_autoptr(GString) fields = g_string_new("");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        assert_ok(read_fields(cases[i][0], fields, &err));
        assert_string_equal(fields->str, cases[i][1]);
    }
}

TEST(test_table_reader_rejects_malformed_table_with_line_number)
{
    static const char *const cases[][2] = {
        {"a,b\nx,y\nz\n", "table:3: the row has 1 field but the header has 2"},
        {"a,b\nx,y,z\n", "table:2: the row has 3 fields"},
        {"\"a\",\"b\"\nx,\"open\ny,z\n", "table:2: the row has an unclosed quote"},
        {"a,b,A\n", "two columns are named"},
        {"Title\na,c\n", "table:2: no column \"b\""},
        {"", "the file is empty"},
    };
    Error err;
    g_autoptr(GString) fields = g_string_new("");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_input_error(read_fields(cases[i][0], fields, &err), cases[i][1]);
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_table_reader_parses_fields_in_every_dialect),
        cmocka_unit_test(test_table_reader_rejects_malformed_table_with_line_number),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
