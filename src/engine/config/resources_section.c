#include "engine/config/resources_section.h"

#include <math.h>
#include <string.h>

#include "engine/config/sections.h"

static Status read_cpus(const YamlTree *resources, ResourceRequest *request, Error *err)
{
    static const SettingDefinition CPUS_KEY = {.name = "cpus", .type = SETTING_INTEGER, .min = 1, .max = 1e6};
    Value cpu_count;
    TRY(top_level_keys_read_scalar(resources, &CPUS_KEY, &cpu_count, err));
    request->cpu_count = (size_t)cpu_count.integer;
    return STATUS_OK;
}

static Status read_gpus(const YamlTree *gpus, ResourceRequest *request, Error *err)
{
    constexpr double MIN_FRACTION = 0.001;
    TRY(yaml_tree_require_scalar(gpus, "gpus", err));
    char *number_end;
    double count = g_ascii_strtod(gpus->text, &number_end);
    bool is_valid = count == floor(count) ? count >= 0 && isfinite(count) : count >= MIN_FRACTION && count < 1;
    request->is_gpu_optional = strcmp(gpus->text, "auto") == 0;
    request->gpu_count = request->is_gpu_optional ? 1 : count;
    if (request->is_gpu_optional || (is_valid && !*number_end))
        return STATUS_OK;
    return INPUT_ERROR(err,
                       "%s: gpus must be an integer, a fraction of one GPU such as 0.5, or auto (one GPU if there is "
                       "one), not \"%s\"",
                       gpus->location, gpus->text);
}

/* Units are powers of 1024, as in SLURM's --mem. */
static Status read_memory(const YamlTree *memory, ResourceRequest *request, Error *err)
{
    static const char UNITS[] = "KMGT";
    TRY(yaml_tree_require_scalar(memory, "memory", err));
    if (!g_regex_match_simple("^[0-9]+(\\.[0-9]+)? ?[KMGT](i?B?)$", memory->text, G_REGEX_CASELESS, 0))
        return INPUT_ERROR(err, "%s: memory must be a number and a unit, such as 512M or 16G, not \"%s\"",
                           memory->location, memory->text);
    char *unit;
    double number = g_ascii_strtod(memory->text, &unit);
    int unit_index = (int)(strchr(UNITS, g_ascii_toupper(unit[*unit == ' '])) - UNITS);
    request->memory_bytes = ldexp(number, 10 * (unit_index + 1));
    return STATUS_OK;
}

Status resources_section_read(const YamlTree *resources, ResourceRequest *request, Error *err)
{
    if (!resources)
        return STATUS_OK;
    TRY(yaml_tree_require_map(resources, STRING_LIST("cpus", "gpus", "memory"), err));
    const YamlTree *gpus = yaml_tree_find_member(resources, "gpus");
    const YamlTree *memory = yaml_tree_find_member(resources, "memory");
    request->is_declared = true;
    if (yaml_tree_find_member(resources, "cpus"))
        TRY(read_cpus(resources, request, err));
    if (gpus)
        TRY(read_gpus(gpus, request, err));
    return memory ? read_memory(memory, request, err) : STATUS_OK;
}
