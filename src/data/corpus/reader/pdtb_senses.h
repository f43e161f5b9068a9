/* The sense hierarchies of PDTB 2.0, PDTB 3.0, GDTB and the CoNLL shared tasks. */
#pragma once

#include "core/base/string_util.h"

/* Returns the names below the top level, interned. */
StringList pdtb_senses_list_subtypes();
/* Returns the levels above the subtype `name`, such as "Contingency.Cause" for "result", or nullptr if it is unknown.
   Where the releases differ, the result is that of PDTB 3.0. */
const char *pdtb_senses_find_parent(const char *name);
