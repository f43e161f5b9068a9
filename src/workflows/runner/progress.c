#include "workflows/runner/progress.h"

#include <math.h>
#include <stdio.h>

#include "core/base/clock.h"
#include "core/base/duration_format.h"

constexpr size_t BAR_WIDTH = 24;
constexpr double FIRST_NOTICE_SECONDS = 5;
constexpr double MIN_NOTICE_INTERVAL_SECONDS = 10;
constexpr double MAX_NOTICE_INTERVAL_SECONDS = 300;
constexpr char ERASE_TO_END_OF_LINE[] = "\033[K";

Progress progress_start(bool uses_bar)
{
    return (Progress){
        .uses_bar = uses_bar, .start_time = clock_get_seconds(), .next_notice_seconds = FIRST_NOTICE_SECONDS};
}

static void draw_bar(size_t finished_count, size_t total_count, const char *label)
{
    char bar[BAR_WIDTH + 1] = {};
    for (size_t i = 0; i < BAR_WIDTH; i++)
        bar[i] = (i + 1) * total_count <= finished_count * BAR_WIDTH ? '#' : '.';
    fprintf(stderr, "\r[%s] %s%s", bar, label, ERASE_TO_END_OF_LINE);
}

double progress_estimate_remaining_seconds(const Progress *progress, RemainingJobs unscheduled_jobs)
{
    double remaining_cost = MAX(progress->pending_cost + unscheduled_jobs.estimated_seconds, 0);
    return progress->done_cost > 0 ? (clock_get_seconds() - progress->start_time) * remaining_cost / progress->done_cost
                                   : NAN;
}

void progress_update_display(Progress *progress, RemainingJobs unscheduled_jobs)
{
    double elapsed_seconds = clock_get_seconds() - progress->start_time;
    if (!progress->uses_bar && elapsed_seconds < progress->next_notice_seconds)
        return;
    size_t finished_count = progress->done_count + progress->failed_count;
    size_t total_count = finished_count + progress->pending_count + unscheduled_jobs.job_count;
    const char *bound = unscheduled_jobs.optional_job_count ? "at most " : "";
    g_autoptr(GString) label = g_string_new(nullptr);
    g_string_printf(label, "%zu of %s%zu jobs done", progress->done_count, bound, total_count);
    if (progress->failed_count)
        g_string_append_printf(label, ", %zu failed", progress->failed_count);
    if (progress->done_cost > 0) {
        g_autofree char *remaining_time =
            duration_format_text(progress_estimate_remaining_seconds(progress, unscheduled_jobs));
        g_string_append_printf(label, ", %sabout %s left", bound, remaining_time);
    }
    if (progress->uses_bar) {
        draw_bar(finished_count, total_count, label->str);
        progress->is_bar_visible = true;
    } else {
        log_notice("%s", label->str);
        progress->next_notice_seconds =
            elapsed_seconds + CLAMP(elapsed_seconds / 4, MIN_NOTICE_INTERVAL_SECONDS, MAX_NOTICE_INTERVAL_SECONDS);
    }
}

void progress_erase_bar(Progress *progress)
{
    if (progress->is_bar_visible)
        fprintf(stderr, "\r%s", ERASE_TO_END_OF_LINE);
    progress->is_bar_visible = false;
}
