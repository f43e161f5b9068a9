/* Fuzzes the sweep file parser and the enumeration of configurations. A comment on the first line is a --set value. */
#include <string.h>

#include "api/builtin_models.h"
#include "engine/plan/grid.h"
#include "fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *path = fuzz_write_file("sweep.yaml", data, size);
    g_autofree char *first_line = g_strndup((const char *)data, size);
    bool has_override = first_line[0] == '#' && g_utf8_validate(first_line, -1, nullptr);
    first_line[strcspn(first_line, "\n")] = 0;
    g_autoptr(ModelRegistry) registry = builtin_models_create_registry();
    g_autoptr(SweepConfig) config = nullptr;
    Error err;
    if (!fuzz_check_status(sweep_config_read(path, (const char *[]){has_override ? first_line + 1 : nullptr, nullptr},
                                             registry, &config, &err),
                           &err) ||
        !fuzz_check_status(grid_check_size(config, &err), &err))
        return 0;
    g_autoptr(GPtrArray) configurations = grid_list_configurations(config);
    g_assert(configurations->len > 0 && configurations->len <= MAX_JOB_COUNT);
    return 0;
}
