/* A private directory under TMPDIR for the files of one external command. */
#pragma once

#include "core/base/error.h"

/* The subdirectory that is the command's own TMPDIR. */
constexpr char SCRATCH_TMPDIR_NAME[] = "tmp";

typedef struct ScratchDirectory {
    char *path;          /* absolute; nullptr before scratch_directory_create */
    int lock_descriptor; /* the directory, which is locked while any process has this descriptor open */
} ScratchDirectory;

/* Creates the directory and its SCRATCH_TMPDIR_NAME. First removes this user's directories on this host that no process
   has locked, which remain when their owners are killed. Call scratch_directory_clear whatever the result. */
[[nodiscard]] Status scratch_directory_create(ScratchDirectory *directory, Error *err);
/* Removes the directory and its contents. Accepts a zeroed struct. */
void scratch_directory_clear(ScratchDirectory *directory);
