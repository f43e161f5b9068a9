#include "core/schema/analysis_record.h"

#define RECORD_OFFSET(member) offsetof(AnalysisRecord, member)
static const RecordColumn COLUMNS[] = {ANALYSIS_RECORD_COLUMNS(RECORD_COLUMN){}};
const RecordSchema ANALYSIS_RECORD_SCHEMA = {sizeof(AnalysisRecord), COLUMNS, offsetof(AnalysisRecord, other_fields)};

static bool are_equal(const AnalysisRecord *a, const AnalysisRecord *b)
{
    for (const RecordColumn *column = COLUMNS; column->name; column++)
        if (value_compare(column->codec->encode((const char *)a + column->offset),
                          column->codec->encode((const char *)b + column->offset)) != 0)
            return false;
    return true;
}

void analysis_records_add(GPtrArray *history, const AnalysisRecord *analysis)
{
    for (size_t i = 0; i < history->len; i++)
        if (are_equal(history->pdata[i], analysis))
            return;
    g_ptr_array_add(history, analysis_record_copy(analysis));
}
