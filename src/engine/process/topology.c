#include "engine/process/topology.h"

#include <hwloc.h>
#include <math.h>
#include <sched.h>
#include <unistd.h>

#include "engine/process/control_group.h"
#include "engine/process/environment.h"

constexpr char SERIALISED_TYPE[] = "(aya(uuu)tdddaaybs)";

/* Returns INFINITY if the variable is not a positive integer. */
static double read_limit(const char *variable_name)
{
    size_t limit = environment_get_count(variable_name);
    return limit ? (double)limit : INFINITY;
}

/* Returns false if hwloc cannot read the machine. Its plug-ins only add I/O devices, and load large libraries. */
static bool load_machine(hwloc_topology_t *machine)
{
    constexpr char PLUGIN_VARIABLE[] = "HWLOC_PLUGINS_PATH";
    bool has_plugin_path = g_getenv(PLUGIN_VARIABLE);
    g_setenv(PLUGIN_VARIABLE, "", false);
    bool is_initialised = hwloc_topology_init(machine) == 0;
    if (!has_plugin_path)
        g_unsetenv(PLUGIN_VARIABLE);
    if (!is_initialised)
        return false;
    hwloc_topology_set_flags(*machine, HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING);
    if (hwloc_topology_load(*machine) == 0)
        return true;
    hwloc_topology_destroy(*machine);
    return false;
}

/* Open MPI's mpirun binds each rank by default, often to one core, whatever the number of its workers. */
static bool has_default_mpirun_binding()
{
    return g_getenv("OMPI_COMM_WORLD_SIZE") && !g_getenv("OMPI_MCA_hwloc_base_binding_policy") &&
           !g_getenv("OMPI_MCA_hwloc_base_cpu_list") && !g_getenv("OMPI_MCA_hwloc_base_cpu_set");
}

static void read_cpus(hwloc_topology_t machine, Topology *topology)
{
    hwloc_bitmap_t mask = hwloc_bitmap_alloc_full();
    hwloc_get_cpubind(machine, mask, HWLOC_CPUBIND_THREAD);
    hwloc_bitmap_and(mask, mask, hwloc_topology_get_allowed_cpuset(machine));
    topology->bound_cpu_count = (size_t)hwloc_bitmap_weight(mask);
    if (has_default_mpirun_binding())
        hwloc_get_proc_cpubind(machine, getppid(), mask, HWLOC_CPUBIND_PROCESS);
    for (hwloc_obj_t unit = nullptr;
         (unit = hwloc_get_next_obj_inside_cpuset_by_type(machine, mask, HWLOC_OBJ_PU, unit));) {
        Cpu cpu = {unit->os_index, unit->logical_index, (uint32_t)hwloc_bitmap_first(unit->nodeset)};
        g_array_append_val(topology->cpus, cpu);
    }
    hwloc_bitmap_free(mask);
}

/* For a machine that hwloc cannot read. */
static void read_affinity_mask(Topology *topology)
{
    cpu_set_t mask = {};
    if (sched_getaffinity(0, sizeof mask, &mask) != 0)
        CPU_SET(0, &mask);
    for (uint32_t i = 0; i < CPU_SETSIZE; i++)
        if (CPU_ISSET(i, &mask))
            g_array_append_vals(topology->cpus, &(Cpu){i, i, 0}, 1);
    topology->bound_cpu_count = topology->cpus->len;
}

Topology *topology_detect()
{
    constexpr double MEBIBYTE = 1 << 20;
    ControlGroupLimits limits = control_group_read_limits("/");
    double slurm_cpu_count = read_limit("SLURM_CPUS_ON_NODE");
    double slurm_mebibytes = fmin(read_limit("SLURM_MEM_PER_NODE"), read_limit("SLURM_MEM_PER_CPU") * slurm_cpu_count);
    const char *slurm_node_name = g_getenv("SLURMD_NODENAME");
    Topology *topology = g_new(Topology, 1);
    *topology = (Topology){.node_name = string_intern(slurm_node_name ? slurm_node_name : g_get_host_name()),
                           .cpus = g_array_new(false, false, sizeof(Cpu)),
                           .node_cpu_limit = fmin(slurm_cpu_count, ceil(limits.cpu_count)),
                           .rank_cpu_limit = read_limit("SLURM_CPUS_PER_TASK"),
                           .memory_bytes = fmin(limits.memory_bytes, slurm_mebibytes * MEBIBYTE),
                           .gpus = gpu_devices_detect()};
    hwloc_topology_t machine;
    if (load_machine(&machine)) {
        read_cpus(machine, topology);
        double physical_bytes = (double)hwloc_get_root_obj(machine)->total_memory;
        topology->memory_bytes = fmin(topology->memory_bytes, physical_bytes > 0 ? physical_bytes : INFINITY);
        hwloc_topology_destroy(machine);
    }
    if (!topology->cpus->len)
        read_affinity_mask(topology);
    return topology;
}

void topology_free(Topology *topology)
{
    if (!topology)
        return;
    g_array_unref(topology->cpus);
    g_free(topology);
}

size_t topology_count_available_cpus(const Topology *topology)
{
    return (size_t)fmin(topology->cpus->len, fmin(topology->node_cpu_limit, topology->rank_cpu_limit));
}

GBytes *topology_serialise(const Topology *topology)
{
    const GpuDevices *gpus = &topology->gpus;
    GVariant *cpus =
        g_variant_new_fixed_array(G_VARIANT_TYPE("(uuu)"), topology->cpus->data, topology->cpus->len, sizeof(Cpu));
    g_autoptr(GVariant) variant = g_variant_ref_sink(
        g_variant_new("(^ay@a(uuu)tddd@aaybs)", topology->node_name, cpus, (guint64)topology->bound_cpu_count,
                      topology->node_cpu_limit, topology->rank_cpu_limit, topology->memory_bytes,
                      g_variant_new_bytestring_array(gpus->names, (gssize)string_list_get_count(gpus->names)),
                      gpus->uses_rocm, gpus->scope));
    return g_variant_get_data_as_bytes(variant);
}

Topology *topology_deserialise(GBytes *bytes)
{
    g_autoptr(GVariant) variant =
        g_variant_ref_sink(g_variant_new_from_bytes(G_VARIANT_TYPE(SERIALISED_TYPE), bytes, true));
    g_autoptr(GVariant) cpus = nullptr;
    g_autofree const char **gpu_names = nullptr;
    const char *node_name, *gpu_scope;
    gboolean uses_rocm;
    Topology *topology = g_new(Topology, 1);
    g_variant_get(variant, "(^&ay@a(uuu)tddd^a&ayb&s)", &node_name, &cpus, &topology->bound_cpu_count,
                  &topology->node_cpu_limit, &topology->rank_cpu_limit, &topology->memory_bytes, &gpu_names, &uses_rocm,
                  &gpu_scope);
    gsize cpu_count;
    const Cpu *cpu_array = g_variant_get_fixed_array(cpus, &cpu_count, sizeof(Cpu));
    topology->node_name = string_intern(node_name);
    topology->cpus = g_array_append_vals(g_array_new(false, false, sizeof(Cpu)), cpu_array, (guint)cpu_count);
    topology->gpus = (GpuDevices){string_list_intern(gpu_names), uses_rocm, string_intern(gpu_scope)};
    return topology;
}
