/* The template of `transformer`: a program whose Python function is embedded. */
#include <string.h>

#include "core/base/hash.h"
#include "core/schema/job_paths.h"
#include "models/external/command_line.h"
#include "models/external/external_predictions.h"
#include "models/external/function_job.h"
#include "models/external/program_input.h"
#include "models/training/program_settings.h"
#include "models/training/setting_definition.h"
#include "models/transformer/transformer_frames.h"
#include "models/transformer/transformer_script.h"

/* The defaults equal those of Settings in transformer.py. */
static const SettingDefinition SETTINGS[] = {
    {.name = "pretrained_model", .type = SETTING_STRING, .default_text = "FacebookAI/roberta-base"},
    {.name = "learning_rate", .type = SETTING_DOUBLE, .default_text = "1e-5", .min = 1e-12, .max = 1},
    {.name = "batch_size", .type = SETTING_INTEGER, .default_text = "16", .min = 1, .max = 100'000},
    {.name = "max_epochs", .type = SETTING_INTEGER, .default_text = "10", .min = 1, .max = 1e6},
    {.name = "max_length", .type = SETTING_INTEGER, .default_text = "256", .min = 8, .max = 1e6},
    {.name = "warmup_ratio", .type = SETTING_DOUBLE, .default_text = "0.06", .max = 1},
    {.name = "weight_decay", .type = SETTING_DOUBLE, .default_text = "0.1", .max = 100},
    {},
};

/* Sets `*value` to `setting` of `spec` in its own type, which a program with the same setting may have widened. */
static Status parse_setting(const JobSpec *spec, const SettingDefinition *setting, Value *value, Error *err)
{
    const Value *stored = row_find_value(spec->fields, setting->name);
    if (!stored)
        return INPUT_ERROR(err, "%s: the column of /jobs is missing", setting->name);
    g_autoptr(GString) text = g_string_new(nullptr);
    value_append_text(text, *stored);
    return setting_parse_value(setting, text->str, value, err);
}

/* Sets each of SETTINGS in `fields` to its parsed value in `spec`. */
static Status parse_settings(const JobSpec *spec, Row *fields, Error *err)
{
    for (const SettingDefinition *setting = SETTINGS; setting->name; setting++) {
        Value value;
        TRY(parse_setting(spec, setting, &value, err));
        row_set_value(fields, setting->name, value);
    }
    return STATUS_OK;
}

/* The rows of the string vector in the shared data that describes a pretrained model. */
enum { ROW_REFERENCE, ROW_REVISION, ROW_PARAMETER_COUNT, ROW_PYTHON, ROW_COUNT };

/* Returns the name of that vector for the pretrained_model of `spec`, which is also that of its InputRecord. */
static const char *get_description_name(const JobSpec *spec)
{
    g_autoptr(GString) name = g_string_new("transformer/");
    value_append_text(name, job_spec_get_setting(spec, "pretrained_model"));
    return string_intern(name->str);
}

static const char *get_description_row(const Job *job, size_t row_index)
{
    return array_get_string(array_map_find_array(job->shared_data, "%s", get_description_name(job->spec)), row_index);
}

/* ---- On the coordinator ---- */

/* Loads `pretrained_model` in Python, and adds its description to the shared data as `description_name`. */
static Status check_pretrained_model(const ModelDeclaration *declaration, const char *pretrained_model,
                                     const char *description_name, InputContext *context, Error *err)
{
    StringList python;
    TRY(command_line_resolve(declaration->command, declaration->working_directory, &python, err));
    ScratchDirectory scratch_directory = {};
    g_autoptr(GBytes) reply = nullptr;
    Status status = scratch_directory_create(&scratch_directory, err);
    if (status == STATUS_OK)
        status = transformer_script_run_command(python[0], declaration->working_directory, &scratch_directory,
                                                STRING_LIST("check", pretrained_model), &reply, err);
    scratch_directory_clear(&scratch_directory);
    TRY(status);
    StringList rows = string_list_append(string_list_split(g_bytes_get_data(reply, nullptr), "\n"), python[0]);
    if (string_list_get_count(rows) != ROW_COUNT)
        return INPUT_ERROR(err, "pretrained_model: the name contains a line break; rename the directory");
    array_map_put_strings(context->shared_data, description_name, rows, ROW_COUNT);
    InputRecord *input = input_context_record_input(context, INPUT_PROGRAM, description_name,
                                                    hash_add_string(0, rows[ROW_REVISION]), rows[ROW_REFERENCE]);
    input->is_renewable = true;
    g_string_append_printf(context->summary, "%s has %.1f million parameters, at revision %.12s.\n", pretrained_model,
                           g_ascii_strtod(rows[ROW_PARAMETER_COUNT], nullptr) / 1e6, rows[ROW_REVISION]);
    return STATUS_OK;
}

static Status prepare_job(const ModelComponent *component, InputContext *context, JobSpec *spec, Error *err)
{
    const ModelDeclaration *declaration = component->declaration;
    program_setting_apply_defaults(declaration, context->setting_locations, spec);
    for (const SettingDefinition *setting = SETTINGS; setting->name; setting++) {
        Value value;
        if (parse_setting(spec, setting, &value, err) != STATUS_OK)
            return INPUT_ERROR(err, "%s: %s",
                               row_find_string(context->setting_locations, setting->name, declaration->location),
                               err->message);
    }
    const char *name = get_description_name(spec), *pretrained_model = strchr(name, '/') + 1;
    if (!input_records_find(context->inputs, INPUT_PROGRAM, name)) {
        Status status = check_pretrained_model(declaration, pretrained_model, name, context, err);
        if (status != STATUS_OK)
            error_add_prefix(err, "%s: transformer: ", declaration->location);
        TRY(status);
    }
    program_input_select_raw_text(context, spec);
    job_spec_set_input_id(spec, "program", input_records_find(context->inputs, INPUT_PROGRAM, name)->hash);
    return STATUS_OK;
}

/* The time is that on a GPU, and only orders the jobs. In memory there are the pretrained, current and best weights,
   the gradients, two moments of AdamW, and about as much again for activations. */
static ResourceEstimate estimate_resources(const Job *job)
{
    constexpr double SECONDS_PER_PAIR_AND_PARAMETER = 1e-11;
    constexpr double LIBRARY_BYTES = 7e8;
    constexpr double COPY_COUNT = 8;
    double parameter_count = g_ascii_strtod(get_description_row(job, ROW_PARAMETER_COUNT), nullptr);
    double example_count = (double)(job->train.pair_count * job_get_size_setting(job, "max_epochs"));
    return (ResourceEstimate){.seconds = 2 + example_count * parameter_count * SECONDS_PER_PAIR_AND_PARAMETER,
                              .memory_bytes = LIBRARY_BYTES + COPY_COUNT * parameter_count * sizeof(float)};
}

/* ---- On a worker ---- */

static bool has_frames(const Job *job)
{
    return model_has_component(job->model, transformer_frames_component.name);
}

/* The function gets the revision that the coordinator found, so that every node loads the same one. */
static Status train_model(const Job *job, TrainingOutput *output, Error *err)
{
    const ModelDeclaration *declaration = job->model->components[0]->declaration;
    g_autoptr(JobSpec) spec = job_spec_copy(job->spec);
    TRY(parse_settings(job->spec, spec->fields, err));
    row_set_string(spec->fields, "pretrained_model", get_description_row(job, ROW_REFERENCE));
    row_set_integer(spec->fields, "append_frames", has_frames(job));
    Job function_job = *job;
    function_job.spec = spec;
    Program program = {.name = declaration->name,
                       .arguments = string_list_append(nullptr, get_description_row(job, ROW_PYTHON)),
                       .function = "train",
                       .function_source = transformer_script_get_source(),
                       .setting_names = string_list_append(declaration->setting_names, "append_frames"),
                       .working_directory = declaration->working_directory,
                       .declared_paths = string_list_intern((const char *[]){nullptr}),
                       .grace_seconds = declaration->grace_seconds};
    return function_job_train(&program, &function_job, output, err);
}

/* ---- Prediction ---- */

static Status restore_job(const ModelComponent *, InputContext *context, const JobSpec *, Error *)
{
    dataset_store_pair_texts(context->dataset);
    return STATUS_OK;
}

/* Returns the sweep's Python, or python3 on PATH if that does not exist here. */
static const char *select_python(const ModelDeclaration *declaration)
{
    StringList python;
    Error ignored_error;
    if (!string_list_get_count(declaration->command) ||
        command_line_resolve(declaration->command, declaration->working_directory, &python, &ignored_error) !=
            STATUS_OK)
        return "python3";
    g_autofree char *path = g_canonicalize_filename(python[0], declaration->working_directory);
    return strchr(python[0], '/') ? string_intern(path) : python[0];
}

static Status run_prediction(const Job *job, const ScratchDirectory *scratch_directory, GBytes **reply, Error *err)
{
    g_autofree char *directory = job_paths_get_output_directory(job->results_path, job->task_id);
    if (!g_file_test(directory, G_FILE_TEST_IS_DIR))
        return INPUT_ERROR(err, "the directory %s is missing; restore it, or run the sweep with a new --out",
                           directory);
    g_autoptr(Row) settings = row_new();
    TRY(parse_settings(job->spec, settings, err));
    g_autofree char *table_path = g_build_filename(scratch_directory->path, "pairs.tsv", nullptr);
    TRY(program_input_write_table(job, SPLIT_TEST, table_path, err));
    StringList arguments = STRING_LIST(
        "predict", directory, table_path, string_intern_printf("%d", (int)row_get_integer(settings, "batch_size")),
        string_intern_printf("%d", (int)row_get_integer(settings, "max_length")), has_frames(job) ? "1" : "0");
    return transformer_script_run_command(select_python(job->model->components[0]->declaration), nullptr,
                                          scratch_directory, arguments, reply, err);
}

/* `reply` has a column for each class, also for a binary task. */
static Status copy_probabilities(const Job *job, GBytes *reply, float *probabilities, Error *err)
{
    size_t output_count = classification_task_get_output_count(&job->task), byte_count;
    size_t column_count = job->task.is_binary ? 2 : output_count;
    const float *values = g_bytes_get_data(reply, &byte_count);
    if (byte_count != job->test.pair_count * column_count * sizeof(float))
        return INPUT_ERROR(err, "the stored model does not have %zu classes; restore its directory", column_count);
    for (size_t i = 0; i < job->test.pair_count; i++)
        memcpy(probabilities + i * output_count, values + (i + 1) * column_count - output_count,
               output_count * sizeof(float));
    return STATUS_OK;
}

static Status predict_pairs(const Job *job, ArrayMap *, float *probabilities, Error *err)
{
    ScratchDirectory scratch_directory = {};
    g_autoptr(GBytes) reply = nullptr;
    Status status = scratch_directory_create(&scratch_directory, err);
    if (status == STATUS_OK)
        status = run_prediction(job, &scratch_directory, &reply, err);
    scratch_directory_clear(&scratch_directory);
    if (status == STATUS_OK)
        status = copy_probabilities(job, reply, probabilities, err);
    if (status != STATUS_OK)
        error_add_prefix(err, "weights: ");
    return status;
}

static const Learner transformer_learner = {
    .name = "fine-tuning", /* hashed into job ids */
    .revision = 1,         /* also covers transformer.py */
    .tunes_threshold = true,
    .writes_log = true,
    .train = train_model,
    .predict = predict_pairs,
    .estimate_resources = estimate_resources,
    .is_compared_with = external_predictions_is_compared_with,
};

const ModelComponent transformer_component = {
    .name = "transformer",
    .revision = 1,
    .learner = &transformer_learner,
    .reads_pair_texts = true,
    .embedded_program_settings = SETTINGS,
    .companion = &transformer_frames_component,
    .prepare = prepare_job,
    .restore = restore_job,
};
