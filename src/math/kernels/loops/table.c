/* The dispatch table of one instruction set. */
#include "math/kernels/loops/kernel_set.h"

#define STRINGIFY(token) #token
#define EXPAND_AND_STRINGIFY(macro) STRINGIFY(macro)
#define TABLE_ENTRY(kernel) .kernel = KERNEL(kernel),

const Kernels KERNEL(table) = {.name = EXPAND_AND_STRINGIFY(KERNEL_SET), FOR_EACH_KERNEL(TABLE_ENTRY)};
