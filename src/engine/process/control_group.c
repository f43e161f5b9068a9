#include "engine/process/control_group.h"

#include <glib.h>
#include <math.h>
#include <string.h>

/* Returns the number at `field_index` in the file, or NAN, which fmin ignores, unless it is positive. "max" and -1 mean
   that there is no limit. */
static double read_positive_number(const char *directory, const char *file_name, size_t field_index)
{
    g_autofree char *path = g_build_filename(directory, file_name, nullptr), *contents = nullptr;
    if (!g_file_get_contents(path, &contents, nullptr, nullptr))
        return NAN;
    g_auto(GStrv) fields = g_strsplit(contents, " ", 0);
    double number = field_index < g_strv_length(fields) ? g_ascii_strtod(fields[field_index], nullptr) : 0;
    return number > 0 ? number : NAN;
}

static void apply_group_limits(const char *directory, ControlGroupLimits *limits)
{
    double version_2_quota =
        read_positive_number(directory, "cpu.max", 0) / read_positive_number(directory, "cpu.max", 1);
    double version_1_quota = read_positive_number(directory, "cpu.cfs_quota_us", 0) /
                             read_positive_number(directory, "cpu.cfs_period_us", 0);
    limits->cpu_count = fmin(limits->cpu_count, fmin(version_2_quota, version_1_quota));
    limits->memory_bytes =
        fmin(limits->memory_bytes, fmin(read_positive_number(directory, "memory.max", 0),
                                        read_positive_number(directory, "memory.limit_in_bytes", 0)));
}

ControlGroupLimits control_group_read_limits(const char *root_directory)
{
    ControlGroupLimits limits = {INFINITY, INFINITY};
    g_autofree char *membership_path = g_build_filename(root_directory, "proc/self/cgroup", nullptr);
    g_autofree char *memberships = nullptr;
    if (!g_file_get_contents(membership_path, &memberships, nullptr, nullptr))
        return limits;
    g_auto(GStrv) lines = g_strsplit(memberships, "\n", 0);
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) fields = g_strsplit(*line, ":", 3); /* "ID:CONTROLLERS:/PATH"; version 2 lists no controllers */
        if (g_strv_length(fields) != 3)
            continue;
        char *group_path = fields[2];
        for (char *end = strchr(group_path, '\0'); end; end = strrchr(group_path, '/')) {
            *end = '\0';
            g_autofree char *directory =
                g_build_filename(root_directory, "sys/fs/cgroup", fields[1], group_path, nullptr);
            apply_group_limits(directory, &limits);
        }
    }
    return limits;
}
