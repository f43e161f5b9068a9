/* report_render: selects the writer of a format. */
#include "results/report/formats/report_writers.h"

typedef struct ReportWriter {
    const char *name, *alias;
    void (*write_report)(const Report *report, GString *output);
} ReportWriter;

/* The first is the default. */
static const ReportWriter REPORT_WRITERS[] = {
    {"text", "txt", text_write_report}, {"markdown", "md", markdown_write_report}, {"latex", "tex", latex_write_report},
    {"html", "htm", html_write_report}, {"csv", "csv", csv_write_report},          {"json", "json", json_write_report}};

static const ReportWriter *find_writer(const char *format_name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(REPORT_WRITERS); i++) {
        const ReportWriter *writer = &REPORT_WRITERS[i];
        if (!format_name || g_ascii_strcasecmp(format_name, writer->name) == 0 ||
            g_ascii_strcasecmp(format_name, writer->alias) == 0)
            return writer;
    }
    return nullptr;
}

bool report_format_is_for_programs(const char *format_name)
{
    const ReportWriter *writer = find_writer(format_name);
    return writer && (writer->write_report == csv_write_report || writer->write_report == json_write_report);
}

Status report_render(const Report *report, const char *format_name, GString *output, Error *err)
{
    const ReportWriter *writer = find_writer(format_name);
    if (!writer)
        return INPUT_ERROR(err, "unknown format \"%s\"; expected text, markdown, latex, html, csv or json",
                           format_name);
    g_autoptr(GPtrArray) blocks = g_ptr_array_new();
    for (size_t i = 0; i < report->blocks->len; i++)
        if (!report_block_is_empty(report->blocks->pdata[i]))
            g_ptr_array_add(blocks, report->blocks->pdata[i]);
    writer->write_report(&(Report){report->title, blocks, report->stream, report->is_excerpt}, output);
    return STATUS_OK;
}
