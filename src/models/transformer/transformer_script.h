/* The Python code of `transformer`, which is embedded in the program. */
#pragma once

#include "core/base/string_util.h"
#include "engine/process/scratch_directory.h"

/* Returns the text of analysis/examples/transformer.py. */
const char *transformer_script_get_source();

/* Runs transformer_commands.py with `arguments`, the first of which is "check" or "predict". The interpreter `python`
   runs in `working_directory` (nullptr for the current one), on copies of the scripts in `scratch_directory`. Sets
   `*reply`, which the caller frees; its data is followed by a zero byte. */
[[nodiscard]] Status transformer_script_run_command(const char *python, const char *working_directory,
                                                    const ScratchDirectory *scratch_directory, StringList arguments,
                                                    GBytes **reply, Error *err);
