#include "engine/process/signals.h"

#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

#include "core/base/error.h"

static const int STOP_SIGNALS[] = {SIGUSR1, SIGTERM, SIGINT, SIGHUP};
static struct sigaction previous_stop_actions[G_N_ELEMENTS(STOP_SIGNALS)], previous_file_size_action;
static sigset_t previous_mask;
static atomic_int last_stop_signal;

static void handle_stop_signal(int signal_number)
{
    if (atomic_exchange(&last_stop_signal, signal_number) == SIGINT && signal_number == SIGINT)
        _exit(STATUS_STOPPED); /* safe, because every file is replaced atomically */
}

void signals_install_handlers()
{
    last_stop_signal = 0;
    struct sigaction action = {.sa_handler = handle_stop_signal, .sa_flags = SA_RESTART};
    sigset_t mask;
    sigemptyset(&mask);
    for (size_t i = 0; i < G_N_ELEMENTS(STOP_SIGNALS); i++) {
        sigaddset(&mask, STOP_SIGNALS[i]);
        sigaction(STOP_SIGNALS[i], nullptr, &previous_stop_actions[i]);
        bool is_under_nohup = STOP_SIGNALS[i] == SIGHUP && previous_stop_actions[i].sa_handler == SIG_IGN;
        if (!is_under_nohup)
            sigaction(STOP_SIGNALS[i], &action, nullptr);
    }
    sigaction(SIGXFSZ, &(struct sigaction){.sa_handler = SIG_IGN}, &previous_file_size_action);
    pthread_sigmask(SIG_UNBLOCK, &mask, &previous_mask);
}

void signals_restore_handlers()
{
    pthread_sigmask(SIG_SETMASK, &previous_mask, nullptr);
    for (size_t i = 0; i < G_N_ELEMENTS(STOP_SIGNALS); i++)
        sigaction(STOP_SIGNALS[i], &previous_stop_actions[i], nullptr);
    sigaction(SIGXFSZ, &previous_file_size_action, nullptr);
}

bool signals_is_stop_requested()
{
    return last_stop_signal != 0;
}

void signals_ignore_stop_requests()
{
    for (size_t i = 0; i < G_N_ELEMENTS(STOP_SIGNALS); i++)
        signal(STOP_SIGNALS[i], SIG_IGN);
    signal(SIGTTOU, SIG_IGN);
}
