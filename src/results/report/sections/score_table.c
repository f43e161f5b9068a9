#include "results/report/sections/score_table.h"

constexpr size_t MAX_RELATION_COLUMN_COUNT = 5;

const char *score_table_format_seed_count(const ReportContext *context)
{
    size_t seed_count = 0;
    for (size_t i = 0; i < context->systems->len; i++) {
        size_t system_seed_count = (size_t)row_get_integer(rows_get_row(context->systems, i), "seeds");
        if (i && system_seed_count != seed_count)
            return "seeds";
        seed_count = system_seed_count;
    }
    return string_intern_printf("%zu seed%s", seed_count, string_get_plural_suffix(seed_count));
}

const char *score_table_get_baseline_title(const char *baseline_name)
{
    return g_str_equal(baseline_name, "always commonest") ? "majority class" : baseline_name;
}

void score_table_add_system_column(ReportTable *table)
{
    report_table_add_column(table, "system", "Model", CELL_TEXT)->display_key = string_intern("display_name");
}

void score_table_add_identifying_columns(ReportTable *table, const ReportContext *context, const Rows *rows)
{
    g_autoptr(GPtrArray) rows_by_test_set = rows_group_by_columns(rows, STRING_LIST("test_set"));
    report_table_add_column(table, "test_set",
                            rows_by_test_set->len > 1 ? section_get_test_set_heading(context) : nullptr, CELL_TEXT);
    score_table_add_system_column(table);
}

/* A baseline has only a mean. */
void score_table_set_score_fields(Row *row, const char *key, const Row *score_row, const char *score_key)
{
    const struct {
        const char *source_name, *suffix;
    } FIELDS[] = {{score_key, ""}, {string_intern_printf("%s_sd", score_key), "_sd"}, {"missing", "_missing"}};
    for (size_t i = 0; i < G_N_ELEMENTS(FIELDS); i++) {
        const Value *value = row_find_value(score_row, FIELDS[i].source_name);
        g_autofree char *name = g_strconcat(key, FIELDS[i].suffix, nullptr);
        if (value)
            row_set_value(row, name, *value);
    }
}

static void set_baseline_name(Row *row, const Row *score_row)
{
    const char *baseline_name = row_find_string(score_row, "baseline", nullptr);
    if (!baseline_name)
        return;
    row_set_string(row, "system", baseline_name); /* CSV and JSON keep the stored name */
    row_set_string(row, "display_name", score_table_get_baseline_title(baseline_name));
}

Row *score_table_add_row(ReportTable *table, const Row *score_row)
{
    Row *row = report_table_add_row(table, score_row);
    score_table_set_score_fields(row, "f1", score_row, "f1");
    score_table_set_score_fields(row, "accuracy", score_row, "accuracy");
    set_baseline_name(row, score_row);
    return row;
}

static bool has_relation_columns(const ReportContext *context)
{
    return context->test_sets->len <= MAX_RELATION_COLUMN_COUNT;
}

/* The other fields of a table with relation columns, and the columns that CSV adds. */
static const char *const RESERVED_KEYS[] = {"system", "display_name", "setting", "value", "table", "text", nullptr};

const char *score_table_get_column_key(const char *name)
{
    bool is_ambiguous = string_list_contains(RESERVED_KEYS, name) || g_str_has_prefix(name, "relation:") ||
                        g_str_has_suffix(name, "_sd") || g_str_has_suffix(name, "_missing") ||
                        g_str_has_suffix(name, "_best") || g_str_has_suffix(name, "_verdict");
    return is_ambiguous ? string_intern_printf("relation:%s:f1", name) : name;
}

Row *score_table_add_identifying_row(ReportTable *table, const Row *score_row)
{
    Row *row = report_table_add_row(table, nullptr);
    for (StringList key = RESERVED_KEYS; *key; key++)
        if (row_find_value(score_row, *key))
            row_set_value(row, *key, row_get_value(score_row, *key));
    set_baseline_name(row, score_row);
    return row;
}

void score_table_add_score_columns(ReportTable *table, const ReportContext *context)
{
    if (!has_relation_columns(context)) {
        report_table_add_column(table, "test_set", section_get_test_set_heading(context), CELL_TEXT);
        report_table_add_column(table, context->score_key, section_capitalise(context->score_name), CELL_MEAN_SD);
        return;
    }
    table->is_matrix = true;
    for (size_t i = 0; i < context->test_sets->len; i++) {
        const char *name = row_get_string(rows_get_row(context->test_sets, i), "test_set");
        report_table_add_column(table, score_table_get_column_key(name), name, CELL_MEAN_SD);
    }
}

void score_table_add_score_rows(ReportTable *table, const ReportContext *context, const GPtrArray *groups)
{
    for (size_t group_index = 0; group_index < groups->len; group_index++) {
        const Rows *group = groups->pdata[group_index];
        Row *row = nullptr;
        for (size_t i = 0; i < group->len; i++) {
            const Row *score_row = rows_get_row(group, i);
            if (!has_relation_columns(context)) {
                score_table_add_row(table, score_row);
                continue;
            }
            row = row ? row : score_table_add_identifying_row(table, score_row);
            score_table_set_score_fields(row, score_table_get_column_key(row_get_string(score_row, "test_set")),
                                         score_row, context->score_key);
        }
    }
}
