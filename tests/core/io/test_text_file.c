#include <string.h>

#include "core/io/text_file.h"
#include "support/assertions.h"

/* Sets `lines` to the lines of the file at `path`, each followed by "|". */
static Status read_lines(const char *path, bool allows_latin1, GString *lines, Error *err)
{
    g_string_truncate(lines, 0);
    g_autoptr(TextFile) file = nullptr;
    TRY(text_file_open(path, &file, err));
    if (allows_latin1)
        text_file_allow_latin1(file);
    for (char *line;;) {
        TRY(text_file_read_line(file, &line, err));
        if (!line)
            return STATUS_OK;
        g_string_append_c(g_string_append(lines, line), '|');
    }
}

TEST(test_text_file_strips_line_terminators_and_byte_order_mark)
{
    Error err;
    g_autoptr(GString) lines = g_string_new("");
    assert_ok(read_lines(write_text_file("ends", "\357\273\277a\r\nb\rc\n\nd"), false, lines, &err));
    assert_string_equal(lines->str, "a|b|c||d|");
}

TEST(test_text_file_counts_crlf_once_across_read_boundary)
{
    Error err;
    g_autoptr(GString) lines = g_string_new("");
    for (size_t length = (1 << 16) - 3; length < (1 << 16) + 2; length++) {
        g_autofree char *padding = g_strnfill(length, 'x'), *text = g_strconcat(padding, "\r\ny\r\n", nullptr);
        assert_ok(read_lines(write_text_file("long", text), false, lines, &err));
        assert_string_equal(lines->str + length, "|y|");
    }
}

TEST(test_text_file_decodes_latin1_only_if_allowed)
{
    Error err;
    g_autoptr(GString) lines = g_string_new("");
    assert_input_error(read_lines(write_text_file("old", "né\ncaf\xe9\n"), false, lines, &err),
                       "old:2: the text is not UTF-8");
    assert_ok(read_lines("old", true, lines, &err));
    assert_string_equal(lines->str, "né|café|");
}

TEST(test_text_file_identifies_unsupported_formats)
{
    Error err;
    g_autoptr(GString) lines = g_string_new("");
    assert_input_error(read_lines(write_binary_file("wide", "\xff\xfex\0", 4), false, lines, &err),
                       "UTF-16; save it as UTF-8");
    assert_input_error(read_lines(write_text_file("book", "PK\3\4"), false, lines, &err), "workbook");
    assert_input_error(read_lines(write_binary_file("zero", "a\nb\0c\n", 6), false, lines, &err), "zero:2:");
    assert_input_error(read_lines("absent", false, lines, &err), "absent: cannot open the file");
}

TEST(test_text_file_rejects_line_above_size_limit)
{
    Error err;
    g_autoptr(GString) lines = g_string_new("");
    g_autofree char *text = g_strnfill(TEXT_FILE_MAX_LINE_BYTES + 1, 'x');
    assert_input_error(read_lines(write_text_file("huge", text), false, lines, &err),
                       "huge:1: the line exceeds the limit of 16 MiB");
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_text_file_strips_line_terminators_and_byte_order_mark),
        cmocka_unit_test(test_text_file_counts_crlf_once_across_read_boundary),
        cmocka_unit_test(test_text_file_decodes_latin1_only_if_allowed),
        cmocka_unit_test(test_text_file_identifies_unsupported_formats),
        cmocka_unit_test(test_text_file_rejects_line_above_size_limit),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
