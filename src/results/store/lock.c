#include "results/store/lock.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "results/store/heartbeat.h"
#include "results/store/part_file.h"

constexpr char HOLDER_PREFIX[] = "process ";
constexpr char END_TIME_PREFIX[] = "end ";

struct Lock {
    char *directory, *path;
    int descriptor;
    bool is_held;
    Heartbeat *heartbeat;
};

static char *get_lock_path(const char *results_path)
{
    g_autofree char *directory = part_directory_get_path(results_path);
    return g_build_filename(directory, "lock", nullptr);
}

/* The previous holder unlinks the lock file, and may have done so after this process opened it. */
static bool is_still_linked(const Lock *lock)
{
    struct stat descriptor_status, path_status;
    return fstat(lock->descriptor, &descriptor_status) == 0 && stat(lock->path, &path_status) == 0 &&
           descriptor_status.st_ino == path_status.st_ino;
}

/* A task's line has the members of RunningTask, separated by tabs. Release 0.1.0 wrote only the id. */
static void parse_line(const char *line, LockStatus *status)
{
    if (g_str_has_prefix(line, END_TIME_PREFIX)) {
        status->end_time = g_ascii_strtoll(line + strlen(END_TIME_PREFIX), nullptr, 10);
        return;
    }
    g_auto(GStrv) fields = g_strsplit(line, "\t", 4);
    bool has_details = g_strv_length(fields) == 4;
    RunningTask task = {.task_id = job_id_from_string(fields[0]),
                        .job_id = job_id_from_string(fields[has_details ? 1 : 0]),
                        .start_time = has_details ? g_ascii_strtoll(fields[2], nullptr, 10) : 0,
                        .host_name = string_intern(has_details ? fields[3] : "")};
    g_array_append_val(status->running_tasks, task);
}

/* Returns the content of the lock file `path`, or nullptr if there is none. */
static LockStatus *read_lock_file(const char *path)
{
    g_autofree char *text = nullptr;
    if (!g_file_get_contents(path, &text, nullptr, nullptr))
        return nullptr;
    size_t holder_length = strcspn(text, "\n");
    LockStatus *status = g_new(LockStatus, 1);
    *status = (LockStatus){.holder = g_strndup(text, holder_length),
                           .running_tasks = g_array_new(false, false, sizeof(RunningTask))};
    g_auto(GStrv) lines = g_strsplit(text + holder_length, "\n", -1);
    for (char **line = lines; *line; line++)
        if (**line)
            parse_line(*line, status);
    return status;
}

/* For a lock file on which this host sees no kernel lock. That proves nothing about other hosts, because some mount
   options make locks local, and nothing at all unless `supports_locks`. */
static bool is_holder_alive(const char *path, bool supports_locks)
{
    g_autoptr(LockStatus) status = read_lock_file(path);
    if (!status || !g_str_has_prefix(status->holder, HOLDER_PREFIX))
        return false;
    char *pid_end;
    pid_t pid = (pid_t)g_ascii_strtoll(status->holder + strlen(HOLDER_PREFIX), &pid_end, 10);
    g_autofree char *local_suffix = g_strconcat(" on ", g_get_host_name(), nullptr);
    if (strcmp(pid_end, local_suffix) == 0 && (supports_locks || (kill(pid, 0) != 0 && errno == ESRCH)))
        return false;
    return heartbeat_is_active(path);
}

static Status set_locked_error(const Lock *lock, const char *results_path, Error *err)
{
    g_autoptr(LockStatus) status = read_lock_file(lock->path);
    return INPUT_ERROR(err, "%s: locked by another run (%s); wait for it to finish, or choose another output file",
                       results_path, status && *status->holder ? status->holder : "starting");
}

/* Sets lock->is_held, unless the previous holder removed the file or directory in the meantime. */
static Status try_acquire(Lock *lock, const char *results_path, Error *err)
{
    if (lock->descriptor >= 0)
        close(lock->descriptor);
    bool has_directory = mkdir(lock->directory, 0777) == 0 || errno == EEXIST;
    lock->descriptor = has_directory ? open(lock->path, O_RDWR | O_CREAT | O_CLOEXEC, 0666) : -1;
    if (lock->descriptor < 0) {
        int error_number = errno;
        if (has_directory && error_number == ENOENT && !g_file_test(lock->directory, G_FILE_TEST_IS_SYMLINK))
            return STATUS_OK;
        return INPUT_ERROR(err,
                           "%s: cannot create the lock file \"%s\": %s; choose an output file in a writable directory",
                           results_path, lock->path, g_strerror(error_number));
    }
    bool is_locked = fcntl(lock->descriptor, F_OFD_SETLK, &(struct flock){.l_type = F_WRLCK}) == 0;
    if ((!is_locked && (errno == EAGAIN || errno == EACCES)) || is_holder_alive(lock->path, is_locked))
        return set_locked_error(lock, results_path, err);
    lock->is_held = is_still_linked(lock);
    return STATUS_OK;
}

Status lock_acquire(const char *results_path, Lock **lock, Error *err)
{
    g_autoptr(Lock) new_lock = g_new(Lock, 1);
    *new_lock = (Lock){
        .directory = part_directory_get_path(results_path), .path = get_lock_path(results_path), .descriptor = -1};
    while (!new_lock->is_held)
        TRY(try_acquire(new_lock, results_path, err));
    lock_write_running_tasks(new_lock, nullptr, 0);
    fdatasync(new_lock->descriptor); /* other hosts can then read the holder */
    new_lock->heartbeat = heartbeat_start(new_lock->descriptor);
    *lock = g_steal_pointer(&new_lock);
    return STATUS_OK;
}

void lock_release(Lock *lock)
{
    if (!lock)
        return;
    heartbeat_stop(lock->heartbeat);
    if (lock->is_held)
        unlink(lock->path);
    if (lock->descriptor >= 0)
        close(lock->descriptor);
    rmdir(lock->directory);
    g_free(lock->directory);
    g_free(lock->path);
    g_free(lock);
}

void lock_write_running_tasks(Lock *lock, const GPtrArray *tasks, int64_t end_time)
{
    g_autoptr(GString) text = g_string_new(nullptr);
    g_string_printf(text, "%s%d on %s\n", HOLDER_PREFIX, getpid(), g_get_host_name());
    for (size_t i = 0; tasks && i < tasks->len; i++) {
        const RunningTask *task = tasks->pdata[i];
        g_string_append_printf(text, "%s\t%s\t%" PRId64 "\t%s\n", task->task_id.text, task->job_id.text,
                               task->start_time, task->host_name);
    }
    if (end_time)
        g_string_append_printf(text, "%s%" PRId64 "\n", END_TIME_PREFIX, end_time);
    /* The terminator is written too, and hides the tail of a longer previous text. A failure only affects `status`. */
    [[maybe_unused]] ssize_t written_bytes = pwrite(lock->descriptor, text->str, text->len + 1, 0);
}

LockStatus *lock_read_status(const char *results_path)
{
    g_autofree char *path = get_lock_path(results_path);
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return nullptr;
    struct flock conflict = {.l_type = F_RDLCK};
    bool supports_locks = fcntl(descriptor, F_OFD_GETLK, &conflict) == 0;
    close(descriptor);
    bool is_held = (supports_locks && conflict.l_type != F_UNLCK) || is_holder_alive(path, supports_locks);
    return is_held ? read_lock_file(path) : nullptr;
}

void lock_status_free(LockStatus *status)
{
    if (!status)
        return;
    g_free(status->holder);
    g_array_unref(status->running_tasks);
    g_free(status);
}
