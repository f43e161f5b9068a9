#include <math.h>

#include "core/base/files.h"
#include "engine/process/control_group.h"
#include "support/assertions.h"

/* `files` alternates between paths and contents, and ends with nullptr. */
static ControlGroupLimits read_limits(const char *const *files)
{
    g_autofree char *root_directory = g_dir_make_tmp(nullptr, nullptr);
    for (; *files; files += 2) {
        g_autofree char *path = g_build_filename(root_directory, files[0], nullptr);
        g_autofree char *directory = g_path_get_dirname(path);
        g_mkdir_with_parents(directory, 0700);
        assert_true(g_file_set_contents(path, files[1], -1, nullptr));
    }
    ControlGroupLimits limits = control_group_read_limits(root_directory);
    directory_remove_tree(root_directory);
    return limits;
}

TEST(test_version_2_limits_are_the_minimum_over_ancestors)
{
    ControlGroupLimits limits = read_limits((const char *[]){
        "proc/self/cgroup", "0::/user/job/task\n", "sys/fs/cgroup/user/cpu.max", "800000 100000\n",
        "sys/fs/cgroup/user/job/cpu.max", "250000 100000\n", "sys/fs/cgroup/user/job/task/cpu.max", "max 100000\n",
        "sys/fs/cgroup/other/cpu.max", "100000 100000\n", "sys/fs/cgroup/memory.max", "4096\n", nullptr});
    assert_true(limits.cpu_count == 2.5 && limits.memory_bytes == 4096);
}

TEST(test_version_1_limits_are_read_for_each_controller)
{
    ControlGroupLimits limits = read_limits((const char *[]){
        "proc/self/cgroup", "5:cpu,cpuacct:/job/task\n3:memory:/job\n",
        "sys/fs/cgroup/cpu,cpuacct/job/cpu.cfs_quota_us", "300000\n", "sys/fs/cgroup/cpu,cpuacct/job/cpu.cfs_period_us",
        "100000\n", "sys/fs/cgroup/cpu,cpuacct/job/task/cpu.cfs_quota_us", "-1\n",
        "sys/fs/cgroup/memory/job/memory.limit_in_bytes", "8192\n", nullptr});
    assert_true(limits.cpu_count == 3 && limits.memory_bytes == 8192);
}

TEST(test_limits_are_infinite_without_control_groups)
{
    ControlGroupLimits limits = read_limits((const char *[]){nullptr});
    assert_true(isinf(limits.cpu_count) && isinf(limits.memory_bytes));
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_version_2_limits_are_the_minimum_over_ancestors),
        cmocka_unit_test(test_version_1_limits_are_read_for_each_controller),
        cmocka_unit_test(test_limits_are_infinite_without_control_groups),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
