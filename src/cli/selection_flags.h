/* The options shared by `predict`, `explain` and `embed`: which stored jobs to use, and the paths of their inputs. */
#pragma once

#include "cli/command.h"

typedef struct SelectionFlags {
    char *corpus, *relation, *model, *vectors, *framenet, *frames, *pairs, *trees, *dictionary;
    char **job_ids, **features, **set_arguments;
    gboolean mean;
    char **data_overrides; /* "KEY=VALUE"; filled by selection_flags_build_choice */
} SelectionFlags;

/* Frees the members of `flags`. */
void selection_flags_clear(SelectionFlags *flags);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SelectionFlags, selection_flags_clear)

/* Returns `command_entries` (may be nullptr) followed by the shared entries, which store their values in `flags`. The
   caller frees the array with g_free. */
GOptionEntry *selection_flags_build_entries(SelectionFlags *flags, const GOptionEntry *command_entries);

/* Converts the parsed `flags` for the public API. The result borrows from `flags`. Call it at most once. */
DiscosweepChoice selection_flags_build_choice(SelectionFlags *flags);
