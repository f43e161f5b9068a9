#include <unistd.h>

#include "cli/command.h"
#include "cli/startup.h"

constexpr int MAX_WORKER_COUNT = 4096;

typedef struct RunFlags {
    char *out, *workers, *shard, *base;
    char **overrides, **operands;
    gboolean dry_run;
} RunFlags;

static void run_flags_clear(RunFlags *flags)
{
    g_free(flags->out);
    g_free(flags->workers);
    g_free(flags->shard);
    g_free(flags->base);
    g_strfreev(flags->overrides);
    g_strfreev(flags->operands);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RunFlags, run_flags_clear)

/* Returns false if `text` is nullptr or is not a decimal integer in [min_value, max_value]. */
static bool parse_size(const char *text, guint64 min_value, guint64 max_value, size_t *value)
{
    guint64 number = 0;
    bool is_valid = text && g_ascii_string_to_unsigned(text, 10, min_value, max_value, &number, nullptr);
    *value = number;
    return is_valid;
}

/* Under mpirun, a rank's standard error is a pipe that mpirun copies to its own, so the parent's is checked too. */
static bool is_stderr_interactive()
{
    g_autofree char *link_path = g_strdup_printf("/proc/%d/fd/2", getppid());
    g_autofree char *parent_stderr = g_file_read_link(link_path, nullptr);
    bool mpirun_has_terminal =
        g_getenv("OMPI_COMM_WORLD_SIZE") && parent_stderr &&
        (g_str_has_prefix(parent_stderr, "/dev/pts/") || g_str_has_prefix(parent_stderr, "/dev/tty"));
    return (isatty(STDERR_FILENO) || mpirun_has_terminal) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

static DiscosweepStatus parse_flags(const Command *command, char **arguments, RunFlags *flags, DiscosweepError *err)
{
    const GOptionEntry entries[] = {
        {"out", 'o', 0, G_OPTION_ARG_FILENAME, &flags->out, "results file (default: SWEEP.h5 in the working directory)",
         "R.h5"},
        REPEATED_OPTION("set", &flags->overrides, "override a key of the sweep file; repeatable", "KEY=VALUE"),
        STRING_OPTION("workers", &flags->workers,
                      "worker processes per rank (default: 1 under an MPI launcher, else one per available core)", "N"),
        STRING_OPTION("shard", &flags->shard, "run only shard I of N; I starts at 0", "I/N"),
        STRING_OPTION("base", &flags->base, "with --shard, skip the jobs that this results file contains", "R.h5"),
        FLAG_OPTION("dry-run", &flags->dry_run, "validate all inputs, and print the jobs, memory and disk space"),
        {},
    };
    g_autofree char *settings_help = discosweep_describe_settings();
    g_autofree char *description = g_strconcat(command->description, "\n", settings_help, nullptr);
    Command command_with_settings = *command;
    command_with_settings.description = description;
    return command_parse_arguments(&command_with_settings, arguments, entries, &flags->operands, err);
}

/* `options` borrows from `flags`. */
static DiscosweepStatus convert_flags(const Command *command, const RunFlags *flags, DiscosweepRun *options,
                                      DiscosweepError *err)
{
    *options = (DiscosweepRun){.sweep = flags->operands[0],
                               .out = flags->out,
                               .overrides = (const char *const *)flags->overrides,
                               .base = flags->base,
                               .dry_run = flags->dry_run,
                               .progress_bar = is_stderr_interactive(),
                               .report = stdout};
    if (flags->workers && !parse_size(flags->workers, 1, MAX_WORKER_COUNT, &options->workers))
        return command_set_usage_error(command, err, "--workers must be an integer from 1 to %d, not \"%s\"",
                                       MAX_WORKER_COUNT, flags->workers);
    if (!flags->shard)
        return DISCOSWEEP_OK;
    g_auto(GStrv) shard_fields = g_strsplit(flags->shard, "/", 2);
    if (!parse_size(shard_fields[0], 0, G_MAXINT, &options->shard) ||
        !parse_size(shard_fields[1], 1, G_MAXINT, &options->shards))
        return command_set_usage_error(command, err, "--shard must have the form I/N, such as 0/4, not \"%s\"",
                                       flags->shard);
    return DISCOSWEEP_OK;
}

static DiscosweepStatus execute_run(const Command *command, char **arguments, DiscosweepError *err)
{
    g_auto(RunFlags) flags = {};
    DiscosweepRun options;
    startup_defer_stop_signals();
    if (parse_flags(command, arguments, &flags, err) != DISCOSWEEP_OK ||
        convert_flags(command, &flags, &options, err) != DISCOSWEEP_OK)
        return discosweep_refuse_run(err);
    return discosweep_run(&options, err);
}

const Command run_command = {
    .name = "run",
    .operand_synopsis = "SWEEP.yaml",
    .min_operand_count = 1,
    .max_operand_count = 1,
    .summary = "run the unfinished jobs of a sweep, then compute the tests and print the report",
    .description = "Examples:\n"
                   "  discosweep run study.yaml --dry-run\n"
                   "  discosweep run study.yaml --out study.h5 --set seed=1..30 --set frame_dim=25,50\n"
                   "  mpirun -np 8 discosweep run study.yaml --out study.h5\n"
                   "  discosweep run study.yaml --shard 0/4 --out shard0.h5\n",
    .execute = execute_run,
};
