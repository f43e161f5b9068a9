/* Status codes, error messages that propagate to the caller, and notices for the user. */
#pragma once

#include <glib.h>

#include "discosweep/error.h"

typedef DiscosweepStatus Status;
typedef DiscosweepError Error;

constexpr Status STATUS_OK = DISCOSWEEP_OK;
constexpr Status STATUS_FAILED = DISCOSWEEP_FAILED;
constexpr Status STATUS_BAD_INPUT = DISCOSWEEP_BAD_INPUT;
constexpr Status STATUS_STOPPED = DISCOSWEEP_STOPPED;

/* Replaces the message of `err`. An argument may be the current message. */
[[gnu::format(printf, 2, 3)]] void error_set_message(Error *err, const char *format, ...);
/* Inserts formatted text, such as a file name and line number, before the message of `err`. */
[[gnu::format(printf, 2, 3)]] void error_add_prefix(Error *err, const char *format, ...);

/* Set a message of the form "FILE:LINE: cause; remedy" and evaluate to the status. They are macros so that static
   analysers see the status. */
#define INPUT_ERROR(err, ...) (error_set_message(err, __VA_ARGS__), STATUS_BAD_INPUT)
#define RUNTIME_ERROR(err, ...) (error_set_message(err, __VA_ARGS__), STATUS_FAILED)

/* Returns from the enclosing function if `call` fails. That function must own its resources through g_autoptr or
   g_autofree. */
#define TRY(call)                                                                                                      \
    do {                                                                                                               \
        Status try_status = (call);                                                                                    \
        if (try_status != STATUS_OK)                                                                                   \
            return try_status;                                                                                         \
    } while (false)

/* Passes one formatted line to the handler set by discosweep_on_notice; by default it goes to standard error. */
[[gnu::format(printf, 1, 2)]] void log_notice(const char *format, ...);
