/* Placement on a simulated node with 8 CPUs in 2 NUMA domains, 2 GPUs and 100 bytes of memory. */
#include <math.h>

#include "core/base/random.h"
#include "engine/scheduler/cluster.h"
#include "engine/scheduler/placement.h"
#include "support/assertions.h"

constexpr uint32_t NODE_CPU_COUNT = 8;
constexpr uint32_t FIRST_OS_INDEX = 900; /* not the CPU of the test process, which would rotate the order */

typedef struct Simulation {
    Cluster *cluster;
    Node *node;
    TaskQueue *queue;
    size_t eviction_count;
} Simulation;

static void simulation_clear(Simulation *simulation)
{
    cluster_free(simulation->cluster);
    task_queue_free(simulation->queue);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Simulation, simulation_clear)

/* Each of the two ranks has half the CPUs. `gpu_lists` has the comma-separated GPUs of each. */
static Simulation create_simulation(const char *const gpu_lists[2])
{
    GPtrArray *topologies = g_ptr_array_new_with_free_func((GDestroyNotify)topology_free);
    for (uint32_t rank = 0; rank < 2; rank++) {
        g_autoptr(Topology) topology = g_new(Topology, 1);
        *topology = (Topology){"node",
                               g_array_new(false, false, sizeof(Cpu)),
                               NODE_CPU_COUNT / 2,
                               INFINITY,
                               INFINITY,
                               100,
                               {.names = string_list_split(gpu_lists[rank], ","), .scope = ""}};
        for (uint32_t i = rank * NODE_CPU_COUNT / 2; i < (rank + 1) * NODE_CPU_COUNT / 2; i++)
            g_array_append_vals(topology->cpus, &(Cpu){FIRST_OS_INDEX + i, i, rank}, 1);
        g_autoptr(GBytes) bytes = topology_serialise(topology);
        g_ptr_array_add(topologies, topology_deserialise(bytes));
    }
    Cluster *cluster = cluster_new((RankDescription[]){{0, NODE_CPU_COUNT / 2}, {0, NODE_CPU_COUNT / 2}}, topologies);
    return (Simulation){.cluster = cluster, .node = cluster->nodes->pdata[0], .queue = task_queue_new()};
}

static Simulation create_default_simulation()
{
    return create_simulation(STRING_LIST("0,1", "0,1"));
}

/* The id of each task is `name`, which is also its affinity key. */
static void add_tasks(const Simulation *simulation, const char *name, size_t count, ResourceRequest request)
{
    request.is_declared = request.cpu_count > 0;
    for (size_t i = 0; i < count; i++)
        task_queue_push(simulation->queue, (Task){.id = name, .affinity_key = name, .resources = request});
}

static void assert_no_overcommitment(const Simulation *simulation)
{
    const Node *node = simulation->node;
    double cpu_count = 0, memory_bytes = 0, gpu_loads[2] = {};
    cpu_set_t bound_cpus = {};
    int bound_count = 0;
    for (const WorkerSlot *slot = node->slots; slot != node->slots + node->slot_count; slot++) {
        if (slot->state == SLOT_EMPTY)
            continue;
        ResourceRequest request = slot->task.resources;
        WorkerAllocation allocation = cluster_get_allocation(simulation->cluster, slot);
        cpu_count += (double)resource_request_get_cpu_count(request);
        memory_bytes += request.memory_bytes;
        assert_int_equal(__builtin_popcountll(allocation.gpu_mask), (int)ceil(request.gpu_count));
        for (size_t i = 0; i < 2; i++)
            gpu_loads[i] += slot->gpu_mask >> i & 1 ? fmin(request.gpu_count, 1) : 0;
        if (request.is_declared) {
            bound_count += (int)request.cpu_count;
            CPU_OR(&bound_cpus, &bound_cpus, &allocation.cpus);
        }
    }
    assert_int_equal(CPU_COUNT(&bound_cpus), bound_count);
    assert_true(cpu_count <= NODE_CPU_COUNT && memory_bytes <= 100 && fmax(gpu_loads[0], gpu_loads[1]) < 1.000001);
}

static void dispatch_tasks(Simulation *simulation)
{
    for (WorkerSlot *slot; (slot = placement_select_slot(simulation->node, simulation->queue));) {
        if (slot->state == SLOT_STOPPING) {
            simulation->eviction_count++;
            worker_slot_release(slot);
        }
        assert_no_overcommitment(simulation);
    }
}

/* Returns the running task `name` with `index` among those, or nullptr. */
static WorkerSlot *find_running_task(const Simulation *simulation, const char *name, size_t index)
{
    Node *node = simulation->node;
    for (WorkerSlot *slot = node->slots; slot != node->slots + node->slot_count; slot++)
        if (slot->state == SLOT_BUSY && (!name || g_str_equal(slot->task.id, name)) && index-- == 0)
            return slot;
    return nullptr;
}

static size_t count_running_tasks(const Simulation *simulation, const char *name)
{
    size_t count = 0;
    while (find_running_task(simulation, name, count))
        count++;
    return count;
}

static void finish_task(Simulation *simulation, const char *name, size_t index)
{
    placement_mark_task_finished(find_running_task(simulation, name, index));
    dispatch_tasks(simulation);
}

TEST(test_built_in_tasks_fill_the_cpus_that_gpu_tasks_leave)
{
    g_auto(Simulation) simulation = create_default_simulation();
    add_tasks(&simulation, "word", 50, (ResourceRequest){});
    add_tasks(&simulation, "gpu", 50, (ResourceRequest){.cpu_count = 1, .gpu_count = 0.3333});
    dispatch_tasks(&simulation);
    for (size_t i = 0; i < 20; i++) {
        assert_int_equal(count_running_tasks(&simulation, "gpu"), 6);
        assert_int_equal(count_running_tasks(&simulation, "word"), 2);
        finish_task(&simulation, nullptr, i % NODE_CPU_COUNT);
    }
    assert_int_equal(simulation.eviction_count, 0);
}

TEST(test_wide_task_waits_only_for_tasks_that_are_running)
{
    g_auto(Simulation) simulation = create_default_simulation();
    add_tasks(&simulation, "word", 1000, (ResourceRequest){});
    dispatch_tasks(&simulation);
    add_tasks(&simulation, "wide", 1, (ResourceRequest){.cpu_count = 7});
    for (size_t i = 0; i < 7; i++)
        finish_task(&simulation, "word", 0);
    assert_int_equal(count_running_tasks(&simulation, "wide"), 1);
    finish_task(&simulation, "wide", 0);
    assert_int_equal(count_running_tasks(&simulation, "word"), NODE_CPU_COUNT);
}

TEST(test_fractions_are_spread_until_a_task_needs_a_complete_gpu)
{
    g_auto(Simulation) simulation = create_default_simulation();
    add_tasks(&simulation, "fraction", 1000, (ResourceRequest){.cpu_count = 1, .gpu_count = 0.25, .memory_bytes = 25});
    dispatch_tasks(&simulation);
    assert_int_equal(simulation.node->usage.gpu_millionths[0], simulation.node->usage.gpu_millionths[1]);
    add_tasks(&simulation, "complete", 1, (ResourceRequest){.cpu_count = 1, .gpu_count = 1});
    for (size_t i = 0; i < 4 && !find_running_task(&simulation, "complete", 0); i++)
        finish_task(&simulation, "fraction", i);
    assert_int_equal(count_running_tasks(&simulation, "complete"), 1);
}

TEST(test_idle_worker_is_stopped_before_its_gpu_is_reassigned)
{
    g_auto(Simulation) simulation = create_default_simulation();
    add_tasks(&simulation, "first", 1, (ResourceRequest){.cpu_count = 1, .gpu_count = 2});
    add_tasks(&simulation, "second", 1, (ResourceRequest){.cpu_count = 1, .gpu_count = 2});
    dispatch_tasks(&simulation);
    WorkerSlot *slot = find_running_task(&simulation, "first", 0);
    placement_mark_task_finished(slot);
    assert_true(placement_select_slot(simulation.node, simulation.queue) == slot && slot->state == SLOT_STOPPING);
    assert_null(placement_select_slot(simulation.node, simulation.queue));
    worker_slot_release(slot);
    assert_string_equal(placement_select_slot(simulation.node, simulation.queue)->task.id, "second");
}

TEST(test_task_stays_in_one_numa_domain_if_it_fits)
{
    g_auto(Simulation) simulation = create_default_simulation();
    add_tasks(&simulation, "three", 2, (ResourceRequest){.cpu_count = 3});
    dispatch_tasks(&simulation);
    WorkerAllocation allocation =
        cluster_get_allocation(simulation.cluster, find_running_task(&simulation, "three", 1));
    for (uint32_t i = 0; i < NODE_CPU_COUNT; i++)
        assert_int_equal(CPU_ISSET(FIRST_OS_INDEX + i, &allocation.cpus), i >= 4 && i < 7);
}

TEST(test_task_gets_only_gpus_that_its_rank_can_use)
{
    g_auto(Simulation) simulation = create_simulation(STRING_LIST("4", "5"));
    Error err;
    assert_int_equal(cluster_check_request(simulation.cluster, (ResourceRequest){.gpu_count = 2}, &err),
                     STATUS_BAD_INPUT);
    add_tasks(&simulation, "gpu", 9, (ResourceRequest){.cpu_count = 1, .gpu_count = 0.5});
    dispatch_tasks(&simulation);
    assert_int_equal(count_running_tasks(&simulation, "gpu"), 4);
    for (size_t i = 0; i < 4; i++) {
        const WorkerSlot *slot = find_running_task(&simulation, "gpu", i);
        assert_int_equal(slot->gpu_mask, 1 << slot->rank->rank);
        assert_int_equal(cluster_get_allocation(simulation.cluster, slot).gpu_mask, 1);
    }
}

TEST(test_random_workloads_finish_without_overcommitment)
{
    static const double GPU_COUNTS[] = {0, 0, 0.1, 0.3, 0.5, 0.7, 1, 2};
    for (uint64_t seed = 0; seed < 200; seed++) {
        Random random = random_create_stream(seed, "placement");
        g_auto(Simulation) simulation = create_default_simulation();
        size_t remaining_count = 0;
        for (size_t round = 0; round < 6 || remaining_count; round++) {
            if (round < 6) {
                add_tasks(
                    &simulation, string_intern_printf("%zu", round), 5,
                    (ResourceRequest){.cpu_count = random_draw_index(&random, NODE_CPU_COUNT + 1) / (1 + seed % 3),
                                      .gpu_count = GPU_COUNTS[random_draw_index(&random, 8)],
                                      .memory_bytes = (double)random_draw_index(&random, 60)});
                remaining_count += 5;
                dispatch_tasks(&simulation);
            }
            assert_true(simulation.node->busy_slot_count > 0);
            finish_task(&simulation, nullptr, random_draw_index(&random, simulation.node->busy_slot_count));
            remaining_count--;
        }
    }
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_built_in_tasks_fill_the_cpus_that_gpu_tasks_leave),
        cmocka_unit_test(test_wide_task_waits_only_for_tasks_that_are_running),
        cmocka_unit_test(test_fractions_are_spread_until_a_task_needs_a_complete_gpu),
        cmocka_unit_test(test_idle_worker_is_stopped_before_its_gpu_is_reassigned),
        cmocka_unit_test(test_task_stays_in_one_numa_domain_if_it_fits),
        cmocka_unit_test(test_task_gets_only_gpus_that_its_rank_can_use),
        cmocka_unit_test(test_random_workloads_finish_without_overcommitment),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
