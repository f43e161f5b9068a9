/* A subcommand of the program. Each is defined in its own file, and uses only the public API in include/. */
#pragma once

#include <glib.h>

#include "discosweep.h"

typedef struct Command Command;
struct Command {
    const char *name;
    const char *operand_synopsis; /* as shown in the usage line */
    size_t min_operand_count, max_operand_count;
    const char *summary;     /* one line, for the list of commands */
    const char *description; /* printed after the options by --help */
    /* `arguments` starts with the command's name and ends with nullptr. Returns the exit status. */
    DiscosweepStatus (*execute)(const Command *command, char **arguments, DiscosweepError *err);
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DiscosweepCorpus, discosweep_corpus_free)

/* Parses `arguments` into the variables of `option_entries` (nullptr if the command has no options), and checks the
   number of operands. On --help, prints the help and exits. `*operands` must be nullptr on entry; the caller frees it
   with g_strfreev, also after an error. */
[[nodiscard]] DiscosweepStatus command_parse_arguments(const Command *command, char **arguments,
                                                       const GOptionEntry *option_entries, char ***operands,
                                                       DiscosweepError *err);

/* Sets `err` to the formatted message and a reference to the command's --help. Returns DISCOSWEEP_BAD_INPUT. */
[[gnu::format(printf, 3, 4)]] DiscosweepStatus command_set_usage_error(const Command *command, DiscosweepError *err,
                                                                       const char *format, ...);

/* Option entries. Values are parsed as G_OPTION_ARG_FILENAME, which passes their bytes through unconverted. */
#define FLAG_OPTION(name, variable, help) {name, 0, 0, G_OPTION_ARG_NONE, variable, help, nullptr}
#define STRING_OPTION(name, variable, help, value_name) {name, 0, 0, G_OPTION_ARG_FILENAME, variable, help, value_name}
#define REPEATED_OPTION(name, variable, help, value_name)                                                              \
    {name, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, variable, help, value_name}
/* Unlike STRING_OPTION, rejects a value that is not valid UTF-8. */
#define UTF8_OPTION(name, variable, help, value_name) {name, 0, 0, G_OPTION_ARG_STRING, variable, help, value_name}
