#include <stdint.h>

#include "cli/command.h"
#include "cli/startup.h"

static DiscosweepStatus execute_merge(const Command *command, char **arguments, DiscosweepError *err)
{
    g_autofree char *keep_weights = nullptr;
    gboolean should_link_weights = false;
    const GOptionEntry entries[] = {
        STRING_OPTION("keep-weights", &keep_weights, "all, best or none (default: each job's own keep_weights)",
                      "POLICY"),
        {"link-weights", 0, 0, G_OPTION_ARG_NONE, &should_link_weights,
         "hard-link weight files into OUT.h5.weights, instead of copying them into OUT.h5", nullptr},
        {},
    };
    g_auto(GStrv) operands = nullptr;
    DiscosweepStatus status = command_parse_arguments(command, arguments, entries, &operands, err);
    if (status != DISCOSWEEP_OK)
        return status;
    startup_defer_stop_signals();
    auto merge_files = should_link_weights ? discosweep_merge_linking_weights : discosweep_merge;
    return merge_files(operands[0], (const char *const *)operands + 1, keep_weights, stdout, err);
}

const Command merge_command = {
    .name = "merge",
    .operand_synopsis = "OUT.h5 IN.h5...",
    .min_operand_count = 2,
    .max_operand_count = SIZE_MAX,
    .summary = "merge shards or separate runs, and recompute the tests",
    .description = "Jobs that are already in OUT.h5 are kept.\n\n"
                   "Examples:\n"
                   "  discosweep merge study.h5 shard0.h5 shard1.h5 shard2.h5\n"
                   "  discosweep merge small.h5 study.h5 --keep-weights none\n",
    .execute = execute_merge,
};
