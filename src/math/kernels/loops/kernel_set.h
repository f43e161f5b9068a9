/* Each file in this directory is compiled once per instruction set, with KERNEL_SET defined as the name of that set. */
#pragma once

#include "math/kernels/kernels.h"

#define CONCATENATE_NAME(name, set) kernel_##name##_##set
#define EXPAND_NAME(name, set) CONCATENATE_NAME(name, set)
/* The symbol of kernel `name` in this instruction set, such as kernel_dot_avx2. */
#define KERNEL(name) EXPAND_NAME(name, KERNEL_SET)

/* Every function in the struct Kernels. */
#define FOR_EACH_KERNEL(X)                                                                                             \
    X(dot)                                                                                                             \
    X(add_scaled)                                                                                                      \
    X(tanh_forward)                                                                                                    \
    X(tanh_backward)                                                                                                   \
    X(unit_tanh_forward)                                                                                               \
    X(unit_tanh_backward)                                                                                              \
    X(adam_update)                                                                                                     \
    X(exp_2x)                                                                                                          \
    X(multiply)                                                                                                        \
    X(transpose)                                                                                                       \
    X(pool_forward)                                                                                                    \
    X(pool_backward)                                                                                                   \
    X(attention_forward)                                                                                               \
    X(attention_backward)                                                                                              \
    X(translation_distance)

#define DECLARE_KERNEL(name) typeof(*kernels.name) KERNEL(name);
FOR_EACH_KERNEL(DECLARE_KERNEL)
