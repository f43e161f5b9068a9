/* Reads unlabelled text, one dialogue or document at a time.

   A JSON file contains objects with "utterances". A table has a "text" column, or is a pair table. In plain text each
   line is an utterance, and an empty line ends the dialogue. For a directory, the .json, .jsonl and .txt files under
   it are read. */
#pragma once

#include "core/base/error.h"

/* Text without dialogue ids is divided into dialogues of at most this size, so that it can be assigned to splits. */
constexpr size_t DIALOGUE_MAX_UTTERANCE_COUNT = 100;

typedef struct Dialogue {
    const char *id; /* from the file, or else a hash of the utterances */
    const char *const *utterances;
    size_t utterance_count;
    bool is_plain_text; /* the utterances are lines of plain text, so a sentence may span several */
    const char *file;   /* with `line`, the location of the first utterance, for messages */
    size_t line;
} Dialogue;

/* Receives each `dialogue`, which is valid until the call returns. A failure stops the reading. */
typedef Status DialogueVisitor(void *context, const Dialogue *dialogue, Error *err);

/* Calls `visit` with `context` for each dialogue under `path`; "-" is standard input. Rejects input with no text. */
[[nodiscard]] Status dialogue_read_all(const char *path, DialogueVisitor *visit, void *context, Error *err);
