#include "core/schema/dependency.h"

#include <string.h>
#include <unistd.h>

#include "core/base/hash.h"

#define RECORD_OFFSET(member) offsetof(Dependency, member)

static const RecordColumn COLUMNS[] = {DEPENDENCY_COLUMNS(RECORD_COLUMN){}};
const RecordSchema DEPENDENCY_SCHEMA = {sizeof(Dependency), COLUMNS, offsetof(Dependency, other_fields)};

void dependency_set_path(Dependency *dependency, const char *absolute_path, const char *working_directory)
{
    g_autoptr(GString) prefix = g_string_new(working_directory), path = g_string_new(nullptr);
    if (prefix->len > 1)
        g_string_append_c(prefix, '/');
    while (!g_str_has_prefix(absolute_path, prefix->str)) {
        const char *separator = memrchr(prefix->str, '/', prefix->len - 1);
        g_string_truncate(prefix, (size_t)(separator + 1 - prefix->str));
        g_string_append(path, "../");
    }
    dependency->absolute_path = string_intern(path->len ? absolute_path : "");
    dependency->path = string_intern(g_string_append(path, absolute_path + prefix->len)->str);
}

const char *dependency_resolve_path(const Dependency *dependency, const char *working_directory)
{
    g_autofree char *path = g_canonicalize_filename(dependency->path, working_directory);
    return *dependency->absolute_path && access(path, F_OK) != 0 ? dependency->absolute_path : string_intern(path);
}

static int compare_by_path(const void *a, const void *b)
{
    return strcmp((*(const Dependency *const *)a)->path, (*(const Dependency *const *)b)->path);
}

ContentId dependencies_compute_id(GPtrArray *dependencies)
{
    g_ptr_array_sort(dependencies, compare_by_path);
    uint64_t hash = 0;
    for (size_t i = 0; i < dependencies->len; i++) {
        const Dependency *dependency = dependencies->pdata[i];
        hash = hash_add_string(hash_add_string(hash, dependency->path), dependency->absolute_path);
        hash = hash_add_string(hash, dependency->hash.text);
    }
    return dependencies->len ? content_id_from_hash(hash) : (ContentId){};
}

bool dependency_is_released_program(const InputRecord *input)
{
    return strcmp(input->hash.text, row_find_string(input->options, RELEASED_ID_OPTION, "")) == 0;
}
