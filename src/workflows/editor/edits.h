/* The edits of `remove`, `rename` and `prune`. */
#pragma once

#include "workflows/editor/editor.h"

/* The argument is a StringList of model names. */
EditFunction edits_remove_models;
/* The argument is a StringList: the old name and the new one. */
EditFunction edits_rename_system;
/* The argument is a KeepWeights, as for weight_retention_new. */
EditFunction edits_prune_results;
