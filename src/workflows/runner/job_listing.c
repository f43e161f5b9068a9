#include "workflows/runner/job_listing.h"

#include <inttypes.h>

#include "core/schema/corpus_description.h"

/* Writes consecutive seeds as a range: "1..3, 7". */
static void write_seeds(const Plan *plan, FILE *output)
{
    for (size_t first = 0, last = 0; first < plan->seed_count; first = ++last) {
        while (last + 1 < plan->seed_count && plan->jobs[last + 1].seed == plan->jobs[last].seed + 1)
            last++;
        fprintf(output, "%s%" PRId64, first ? ", " : "", plan->jobs[first].seed);
        if (last > first)
            fprintf(output, "..%" PRId64, plan->jobs[last].seed);
    }
}

static void append_settings(const SweepConfig *config, const Configuration *configuration, GString *line)
{
    const Row *fields = configuration->spec->fields;
    for (const Field *field = fields->fields; field < fields->fields + fields->field_count; field++) {
        const Axis *axis = sweep_config_find_axis(config, field->name);
        if (!axis || !axis->location || job_spec_is_corpus_field(configuration->spec, field->name) ||
            !model_uses_setting(configuration->model, axis->setting))
            continue;
        g_string_append_printf(line, " %s=", field->name);
        if (axis->setting->type == SETTING_BOOL)
            g_string_append(line, field->value.integer ? "true" : "false");
        else
            value_append_text(line, field->value);
    }
}

void job_listing_write(const PreparedSweep *sweep, FILE *output)
{
    const Plan *plan = sweep->plan;
    fputs("Configurations, with seed ", output);
    write_seeds(plan, output);
    fputs(":\n", output);
    g_autoptr(GString) line = g_string_new(nullptr);
    for (const PlannedJob *job = plan->jobs, *end = job + plan->job_count; job < end;) {
        const Configuration *configuration = job->configuration;
        size_t job_count = 0, done_count = 0;
        for (; job < end && job->configuration == configuration; job++) {
            job_count += !job->is_in_other_shard;
            done_count += !job->is_in_other_shard && job->state == JOB_DONE;
        }
        const char *corpus = job_spec_get_corpus(configuration->spec);
        g_string_printf(line, "  %s%s%s %s", corpus, *corpus ? " " : "", configuration->spec->relation,
                        configuration->spec->model);
        append_settings(sweep->config, configuration, line);
        if (job_count)
            fprintf(output, "%s (%zu of %zu done)\n", line->str, done_count, job_count);
    }
}
