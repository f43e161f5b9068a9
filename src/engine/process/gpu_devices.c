#include "engine/process/gpu_devices.h"

#include <unistd.h>

#include "core/base/files.h"

constexpr char CUDA_VARIABLE[] = "CUDA_VISIBLE_DEVICES";
constexpr char ROCM_VARIABLE[] = "ROCR_VISIBLE_DEVICES";

/* `access` also applies the device rules of the control group. */
static bool is_accessible(const char *directory, const char *name)
{
    g_autofree char *path = g_build_filename(directory, name, nullptr);
    return access(path, R_OK | W_OK) == 0;
}

static bool is_amd_device(const char *render_node_name)
{
    g_autofree char *path = g_strconcat("/sys/class/drm/", render_node_name, "/device/vendor", nullptr);
    g_autofree char *vendor = nullptr;
    return g_file_get_contents(path, &vendor, nullptr, nullptr) && g_str_has_prefix(vendor, "0x1002");
}

/* Returns the names of the accessible device files of NVIDIA's GPUs, or of AMD's. */
static StringList list_device_files(bool is_amd)
{
    const char *directory = is_amd ? "/dev/dri" : "/dev", *pattern = is_amd ? "^renderD[0-9]+$" : "^nvidia[0-9]+$";
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, nullptr);
    g_auto(GStrv) entries = directory_list_names(directory);
    StringList names = nullptr;
    for (char **entry = entries; *entry; entry++)
        if (g_regex_match(regex, *entry, 0, nullptr) && is_accessible(directory, *entry) &&
            (!is_amd || is_amd_device(*entry)))
            names = string_list_append(names, *entry);
    return names;
}

/* As in CUDA, an invalid entry ends the list, so that "-1" and SLURM's "NoDevFiles" select no device. */
static StringList parse_device_list(const char *text)
{
    g_auto(GStrv) entries = g_strsplit(text, ",", 0);
    StringList names = nullptr;
    for (size_t i = 0; entries[i] && i < MAX_GPU_COUNT; i++) {
        if (!g_regex_match_simple("^([0-9]+|(GPU|MIG)-.+)$", g_strstrip(entries[i]), G_REGEX_RAW, 0))
            break;
        if (!string_list_contains(names, entries[i]))
            names = string_list_append(names, entries[i]);
    }
    return names;
}

GpuDevices gpu_devices_detect()
{
    const char *cuda_list = g_getenv(CUDA_VARIABLE), *rocm_list = g_getenv(ROCM_VARIABLE);
    StringList device_files = list_device_files(false);
    bool has_amd_gpus = !device_files && is_accessible("/dev", "kfd");
    if (has_amd_gpus)
        device_files = list_device_files(true);
    /* SLURM sets both variables, whatever the vendor. */
    GpuDevices devices = {.uses_rocm = rocm_list ? !cuda_list || has_amd_gpus : !cuda_list && has_amd_gpus,
                          .scope = string_list_join(device_files, ",")};
    const char *list = devices.uses_rocm ? rocm_list : cuda_list;
    if (list)
        devices.names = parse_device_list(list);
    for (size_t i = 0; !list && i < MIN(string_list_get_count(device_files), MAX_GPU_COUNT); i++)
        devices.names = string_list_append(devices.names, string_intern_printf("%zu", i));
    return devices;
}

void gpu_devices_restrict_to_mask(uint64_t mask)
{
    GpuDevices devices = gpu_devices_detect();
    StringList selected_names = nullptr;
    for (size_t i = 0; i < string_list_get_count(devices.names); i++)
        if (mask >> i & 1)
            selected_names = string_list_append(selected_names, devices.names[i]);
    const char *list = string_list_join(selected_names, ",");
    if (devices.uses_rocm || !mask || g_getenv(ROCM_VARIABLE))
        g_setenv(ROCM_VARIABLE, list, true);
    /* ROCm applies the other variables to the devices that ROCR_VISIBLE_DEVICES leaves, which it numbers from 0. */
    g_unsetenv("HIP_VISIBLE_DEVICES");
    g_unsetenv("GPU_DEVICE_ORDINAL");
    if (devices.uses_rocm && mask)
        g_unsetenv(CUDA_VARIABLE);
    else
        g_setenv(CUDA_VARIABLE, list, true);
}
