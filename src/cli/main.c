/* The program's entry point: selects the command, prints its error and returns its status as the exit status. */
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "cli/command.h"
#include "cli/startup.h"

#define COMMAND(name) extern const Command name##_command;
#include "cli/commands.def"
#undef COMMAND

static const Command *const COMMANDS[] = {
#define COMMAND(name) &name##_command,
#include "cli/commands.def"
    nullptr,
};

static void print_help(FILE *out)
{
    fputs("discosweep: multi-seed sweeps and significance tests for discourse-relation classifiers\n\n"
          "Usage: discosweep COMMAND [OPTION...] ARGUMENT...\n\nCommands:\n",
          out);
    for (const Command *const *command = COMMANDS; *command; command++)
        fprintf(out, "  %-9s %s\n", (*command)->name, (*command)->summary);
    fputs("\nExamples:\n"
          "  discosweep run study.yaml --dry-run\n"
          "  mpirun -np 8 discosweep run study.yaml --out study.h5\n"
          "  discosweep report study.h5 --format latex\n\n"
          "\"discosweep COMMAND --help\" lists a command's options; --version prints the version.\n"
          "Exit status: 0 success, 1 failure, 2 usage or input error, 75 interrupted with finished jobs saved.\n",
          out);
}

static DiscosweepStatus dispatch_command(char **arguments, DiscosweepError *err)
{
    const char *name = arguments[0];
    if (!name || g_strv_contains((const char *[]){"--help", "-h", "help", nullptr}, name)) {
        print_help(name ? stdout : stderr);
        return name ? DISCOSWEEP_OK : DISCOSWEEP_BAD_INPUT;
    }
    if (strcmp(name, "--version") == 0) {
        printf("discosweep %s\n", discosweep_version());
        return DISCOSWEEP_OK;
    }
    for (const Command *const *command = COMMANDS; *command; command++)
        if (strcmp(name, (*command)->name) == 0)
            return (*command)->execute(*command, arguments, err);
    g_snprintf(err->message, sizeof err->message, "unknown command \"%s\"; see \"discosweep --help\"", name);
    return DISCOSWEEP_BAD_INPUT;
}

int main(int, char **argv)
{
    startup_configure_process(argv);
    DiscosweepError err = {};
    DiscosweepStatus status = dispatch_command(argv + 1, &err);
    if ((fflush(stdout) != 0 || ferror(stdout)) && status == DISCOSWEEP_OK) {
        g_snprintf(err.message, sizeof err.message, "cannot write to standard output: %s", g_strerror(errno));
        status = DISCOSWEEP_FAILED;
    }
    if (status != DISCOSWEEP_OK && *err.message)
        fprintf(stderr, "discosweep: %s\n", err.message);
    return (int)status;
}
