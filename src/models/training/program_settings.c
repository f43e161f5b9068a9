#include "models/training/program_settings.h"

#include <string.h>

#include "core/io/quoting.h"
#include "core/schema/dependency.h"
#include "core/schema/job_result.h"

constexpr char RESERVED_SUFFIX[] = "_setting";

bool program_setting_is_reserved(const char *name)
{
    return record_schema_has_column(&JOB_RESULT_SCHEMA, name) || record_schema_has_column(&PLAN_ENTRY_SCHEMA, name) ||
           job_spec_is_input_id_field(name) ||
           string_list_contains(STRING_LIST(PACKAGES_COLUMN, UNOBSERVED_COLUMN), name);
}

const char *program_setting_get_stored_name(const char *name)
{
    return string_intern_printf("%s%s", name, program_setting_is_reserved(name) ? RESERVED_SUFFIX : "");
}

const char *program_setting_get_public_name(const char *stored_name)
{
    if (!g_str_has_suffix(stored_name, RESERVED_SUFFIX))
        return stored_name;
    g_autofree char *name = g_strndup(stored_name, strlen(stored_name) - strlen(RESERVED_SUFFIX));
    return program_setting_is_reserved(name) ? string_intern(name) : stored_name;
}

static const char *get_default_column(const char *stored_name)
{
    return string_intern_printf("default:%s", stored_name);
}

void program_setting_set_default(ModelDeclaration *declaration, const char *stored_name, Value value)
{
    row_set_value(declaration->other_fields, get_default_column(stored_name), value);
}

void program_setting_apply_defaults(const ModelDeclaration *declaration, const Row *specified_settings, JobSpec *spec)
{
    for (StringList name = declaration->setting_names; *name; name++) {
        const Value *value = row_find_value(declaration->other_fields, get_default_column(*name));
        if (value && !row_find_value(specified_settings, *name))
            row_set_value(spec->fields, *name, *value);
    }
}

/* Each literal is stored as "NAME=VALUE=JSON". */
static GString *format_literal_prefix(const char *stored_name, Value value)
{
    GString *prefix = g_string_append_c(g_string_new(stored_name), '=');
    value_append_text(prefix, value);
    return g_string_append_c(prefix, '=');
}

void program_setting_add_literal(ModelDeclaration *declaration, const char *stored_name, Value value,
                                 const char *literal)
{
    g_autoptr(GString) entry = g_string_append(format_literal_prefix(stored_name, value), literal);
    if (!string_list_contains(declaration->setting_literals, entry->str))
        declaration->setting_literals = string_list_append(declaration->setting_literals, entry->str);
}

void program_setting_append_json(GString *json, StringList literals, const char *stored_name, Value value)
{
    g_autoptr(GString) prefix = format_literal_prefix(stored_name, value);
    for (; literals && *literals; literals++) {
        if (g_str_has_prefix(*literals, prefix->str)) {
            g_string_append(json, *literals + prefix->len);
            return;
        }
    }
    size_t start = json->len;
    if (value.type == VALUE_STRING)
        quoting_append_json_string(json, value.string);
    else
        value_append_text(json, value);
    if (value.type == VALUE_DOUBLE && !strpbrk(json->str + start, ".e"))
        g_string_append(json, ".0");
}
