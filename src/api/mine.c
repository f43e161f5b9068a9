#include "discosweep/mine.h"

#include "core/base/string_util.h"
#include "workflows/mining/miner.h"

static Status parse_language(const char *name, Language *language, Error *err)
{
    g_autofree char *lower_case_name = g_ascii_strdown(name ? name : "", -1);
    if (string_list_contains(STRING_LIST("ja", "jp", "japanese"), lower_case_name))
        *language = LANGUAGE_JAPANESE;
    else if (string_list_contains(STRING_LIST("en", "english"), lower_case_name))
        *language = LANGUAGE_ENGLISH;
    else
        return INPUT_ERROR(err, "invalid language \"%s\"; expected ja or en", lower_case_name);
    return STATUS_OK;
}

/* A nullptr `name` gives SPLIT_NONE. */
static Status parse_split(const char *name, Split *split, Error *err)
{
    for (*split = SPLIT_TRAIN; *split < SPLIT_NONE; ++*split)
        if (name && g_ascii_strcasecmp(name, split_get_name(*split)) == 0)
            return STATUS_OK;
    return name ? INPUT_ERROR(err, "invalid split \"%s\"; expected train, dev or test", name) : STATUS_OK;
}

Status discosweep_mine(const DiscosweepMining *options, FILE *out, Error *err)
{
    MiningOptions mining = {.text_path = options->text,
                            .connectives_path = options->connectives,
                            .dictionary_path = options->dictionary,
                            .mines_clauses = options->clauses,
                            .dev_fraction = options->dev,
                            .test_fraction = options->test};
    TRY(parse_language(options->language, &mining.language, err));
    if (!(options->dev >= 0 && options->test >= 0 && options->dev + options->test <= 1))
        return INPUT_ERROR(err,
                           "invalid dev and test fractions %g and %g; they must be non-negative and sum to at most 1",
                           options->dev, options->test);
    TRY(parse_split(options->split, &mining.output_split, err));
    return miner_extract_pairs(&mining, out, err);
}

Status discosweep_connectives(const char *language, FILE *out, Error *err)
{
    Language parsed_language;
    TRY(parse_language(language, &parsed_language, err));
    fputs(connective_get_builtin_table(parsed_language), out);
    return STATUS_OK;
}
