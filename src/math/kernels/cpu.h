/* CPU feature detection and floating-point mode. */
#pragma once

#include <stdint.h>

/* In order of increasing vector width. A CPU that supports one supports all those before it. */
typedef enum InstructionSet : uint8_t {
    INSTRUCTION_SET_PLAIN,
    INSTRUCTION_SET_AVX2,
    INSTRUCTION_SET_AVX512,
} InstructionSet;

/* Returns the widest instruction set that this CPU supports. */
InstructionSet cpu_detect_instruction_set();

/* Makes the calling thread treat denormal numbers as zero. Training needs this for speed, since Adam's moments decay
   into the denormal range. */
void cpu_flush_denormals();
