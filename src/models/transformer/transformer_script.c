/* ccache:disable, because ccache may not notice that an embedded file has changed. */
#include "models/transformer/transformer_script.h"

#include "models/external/function_job.h"

static const char MODEL_SOURCE[] = {
#embed "../../../analysis/examples/transformer.py" suffix(, 0)
};

static const char COMMANDS_SOURCE[] = {
#embed "transformer_commands.py" suffix(, 0)
};

const char *transformer_script_get_source()
{
    return MODEL_SOURCE;
}

Status transformer_script_run_command(const char *python, const char *working_directory,
                                      const ScratchDirectory *scratch_directory, StringList arguments, GBytes **reply,
                                      Error *err)
{
    g_autofree char *model_path = g_build_filename(scratch_directory->path, EMBEDDED_FUNCTION_FILE_NAME, nullptr);
    g_autofree char *commands_path = g_build_filename(scratch_directory->path, "transformer_commands.py", nullptr);
    g_autofree char *reply_path = g_build_filename(scratch_directory->path, "reply", nullptr);
    TRY(function_job_write_source(model_path, MODEL_SOURCE, err));
    TRY(function_job_write_source(commands_path, COMMANDS_SOURCE, err));

    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, python, commands_path, reply_path, nullptr);
    g_strv_builder_addv(builder, (const char **)arguments);
    g_auto(GStrv) command = g_strv_builder_end(builder);
    g_autoptr(GError) spawn_error = nullptr;
    int wait_status;
    if (!g_spawn_sync(working_directory, command, nullptr, G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL, nullptr,
                      nullptr, nullptr, nullptr, &wait_status, &spawn_error))
        return INPUT_ERROR(err, "cannot start %s: %s", python, spawn_error->message);

    bool has_succeeded = g_spawn_check_wait_status(wait_status, &spawn_error);
    g_autofree char *contents = nullptr;
    size_t byte_count;
    if (!g_file_get_contents(reply_path, &contents, &byte_count, nullptr))
        return RUNTIME_ERROR(err, "%s exited without a result%s%s", python, has_succeeded ? "" : ": ",
                             has_succeeded ? "" : spawn_error->message);
    if (!has_succeeded)
        return INPUT_ERROR(err, "%s", contents);
    *reply = g_bytes_new_take(g_steal_pointer(&contents), byte_count);
    return STATUS_OK;
}
