#include <signal.h>

#include "engine/process/signals.h"
#include "support/assertions.h"

static void handle_callers_signal(int)
{
}

TEST(test_handler_and_mask_are_restored_after_a_stop_request)
{
    sigset_t mask;
    sigemptyset(&mask);
    sigaddset(&mask, SIGUSR1);
    sigprocmask(SIG_BLOCK, &mask, nullptr);
    signal(SIGTERM, handle_callers_signal);
    raise(SIGUSR1);

    signals_install_handlers();
    assert_true(signals_is_stop_requested());
    signals_restore_handlers();

    assert_true(signal(SIGTERM, SIG_DFL) == handle_callers_signal);
    sigprocmask(SIG_SETMASK, nullptr, &mask);
    assert_true(sigismember(&mask, SIGUSR1));
}

int main()
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_handler_and_mask_are_restored_after_a_stop_request)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
