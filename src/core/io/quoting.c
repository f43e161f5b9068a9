#include "core/io/quoting.h"

#include <csv.h>
#include <jansson.h>
#include <string.h>

void quoting_append_csv_field(GString *output, const char *text)
{
    char first = text[strspn(text, " \t\r\n")];
    bool is_formula = first && strchr("=+-@", first);
    g_autofree char *field = g_strconcat(is_formula ? "'" : "", text, nullptr);
    if (!strpbrk(field, ",;\"\t\r\n")) {
        g_string_append(output, field);
        return;
    }
    size_t offset = output->len, quoted_size = csv_write(nullptr, 0, field, strlen(field));
    g_string_set_size(output, offset + quoted_size);
    csv_write(output->str + offset, quoted_size, field, strlen(field));
}

static int append_bytes(const char *bytes, size_t size, void *output)
{
    g_string_append_len(output, bytes, (gssize)size);
    return 0;
}

void quoting_append_json_string(GString *output, const char *text)
{
    json_t *string = json_string(text);
    json_dump_callback(string, append_bytes, output, JSON_ENCODE_ANY);
    json_decref(string);
}

void quoting_write_tsv_row(FILE *output, const char *const *fields, size_t field_count)
{
    for (size_t i = 0; i < field_count; i++) {
        if (strpbrk(fields[i], "\"\t\r\n"))
            csv_fwrite(output, fields[i], strlen(fields[i]));
        else
            fputs(fields[i], output);
        fputc(i + 1 < field_count ? '\t' : '\n', output);
    }
}
