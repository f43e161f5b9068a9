/* cmocka and the assertions that the C tests share. Each test program runs in its own empty directory. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <math.h>

#include "core/base/error.h"

#define TEST(name) static void name([[maybe_unused]] void **state)

#define assert_near(actual, expected, tolerance) check_near(actual, expected, tolerance, __FILE__, __LINE__)
/* The `call` of these two must report errors into a variable named `err`. */
#define assert_ok(call) check_status(call, STATUS_OK, &err, "", __FILE__, __LINE__)
#define assert_input_error(call, substring) check_status(call, STATUS_BAD_INPUT, &err, substring, __FILE__, __LINE__)

void check_near(double actual, double expected, double tolerance, const char *file, int line);
void check_status(Status actual, Status expected, const Error *err, const char *substring, const char *file, int line);

/* Writes a file, creating its directory, and returns `path`. */
const char *write_text_file(const char *path, const char *text);
const char *write_binary_file(const char *path, const void *bytes, size_t size);
