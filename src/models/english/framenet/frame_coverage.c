#include "models/english/framenet/frame_coverage.h"

#include <string.h>

#include "core/base/string_util.h"

constexpr double MIN_COVERAGE_PERCENT = 50;

typedef struct FrameTagCounts {
    size_t tag_count, known_tag_count;
    size_t frameless_argument_count; /* arguments without a known tag */
    const Pair *first_unknown_pair;  /* nullptr if every tag is known */
    char first_unknown_tag[80];
} FrameTagCounts;

static void count_argument_tags(FrameTagCounts *counts, const FrameNet *framenet, const Pair *pair,
                                size_t argument_index)
{
    size_t previous_known_count = counts->known_tag_count;
    g_autofree char *tags = g_strdup(pair->frames[argument_index]);
    for (char *rest, *tag = strtok_r(tags, " ", &rest); tag; tag = strtok_r(nullptr, " ", &rest)) {
        counts->tag_count++;
        if (vocabulary_find_word(framenet->frames, tag) != VOCABULARY_ABSENT) {
            counts->known_tag_count++;
        } else if (!counts->first_unknown_pair) {
            counts->first_unknown_pair = pair;
            g_strlcpy(counts->first_unknown_tag, tag, sizeof counts->first_unknown_tag);
        }
    }
    counts->frameless_argument_count += counts->known_tag_count == previous_known_count;
}

Status frame_coverage_check(const Corpus *corpus, const FrameNet *framenet, GString *summary, Error *err)
{
    FrameTagCounts counts = {};
    for (size_t pair_index = 0; pair_index < corpus->pair_count; pair_index++)
        for (size_t argument_index = 0; argument_index < 2; argument_index++)
            count_argument_tags(&counts, framenet, &corpus->pairs[pair_index], argument_index);
    if (counts.tag_count == 0)
        return INPUT_ERROR(
            err,
            "%s: no argument has a frame; check that the text is English and that any parser output is for this corpus",
            corpus->path);
    double known_percent = 100.0 * (double)counts.known_tag_count / (double)counts.tag_count;
    const Pair *pair = counts.first_unknown_pair;
    if (pair && known_percent < MIN_COVERAGE_PERCENT)
        return INPUT_ERROR(err,
                           "%s:%zu: FrameNet has no frame \"%s\" (the nearest is %s) and covers only %.1f%% of the "
                           "corpus's %zu frame tags; use FrameNet's frame names, separated by spaces",
                           pair->file, pair->line, counts.first_unknown_tag,
                           string_find_nearest(counts.first_unknown_tag, vocabulary_get_words(framenet->frames)),
                           known_percent, counts.tag_count);
    g_string_append_printf(summary, "Frames: FrameNet covers %.1f%% of %zu tags; %zu of %zu arguments have no frame.\n",
                           known_percent, counts.tag_count, counts.frameless_argument_count, 2 * corpus->pair_count);
    if (pair)
        g_string_append_printf(summary, "  Unknown tags: %zu; the first is \"%s\" at %s:%zu.\n",
                               counts.tag_count - counts.known_tag_count, counts.first_unknown_tag, pair->file,
                               pair->line);
    return STATUS_OK;
}
