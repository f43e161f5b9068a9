#include "math/kernels/cpu.h"

#include <fenv.h>

#if defined(__x86_64__)
#include <pmmintrin.h>
#endif

InstructionSet cpu_detect_instruction_set()
{
#if defined(__x86_64__)
    if (__builtin_cpu_supports("x86-64-v4"))
        return INSTRUCTION_SET_AVX512;
    if (__builtin_cpu_supports("x86-64-v3"))
        return INSTRUCTION_SET_AVX2;
#endif
    return INSTRUCTION_SET_PLAIN;
}

void cpu_flush_denormals()
{
#if defined(__x86_64__)
    _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON);
    _MM_SET_DENORMALS_ZERO_MODE(_MM_DENORMALS_ZERO_ON);
#elif defined(__aarch64__)
    fenv_t environment;
    fegetenv(&environment);
    environment.__fpcr |= 1 << 24; /* FZ: flush to zero */
    fesetenv(&environment);
#endif
}
