# Each test_NAME.c is one cmocka program. pytest runs them together with the command-line tests.

C_TEST_SOURCES := $(shell find tests -name 'test_*.c')
# Programs through which Python tests and benchmarks reach code that has no command of its own.
DRIVER_SOURCES := $(shell find tests -name '*_driver.c')
C_TESTS := $(C_TEST_SOURCES:%.c=$(BUILD)/%)
DRIVERS := $(DRIVER_SOURCES:%.c=$(BUILD)/%)
SUPPORT_OBJECTS := $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard tests/support/*.c))
SANITIZE := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
PYTEST = DISCOSWEEP_BUILD=$(abspath $(BUILD)) $(PYTHON) -m pytest -q
PYTEST_PARALLEL ?= --numprocesses auto --maxprocesses 8 --dist loadfile

.PHONY: test test-programs test-sanitize lint format
.SECONDARY:

$(BUILD)/obj/tests/%.o: private PROJECT_CFLAGS += -Itests
$(BUILD)/tests/%: $(BUILD)/obj/tests/%.o $(SUPPORT_OBJECTS) $(ARCHIVE)
	@mkdir -p $(@D) && $(LINK) -lcmocka

test-programs: $(PROGRAM) $(C_TESTS) $(DRIVERS)

test:
	@$(MAKE) $(PARALLEL) test-programs
	$(PYTEST) $(PYTEST_PARALLEL) $(PYTEST_FLAGS)

# The C tests, and the command-line tests that are marked `sanitize`.
test-sanitize:
	$(MAKE) BUILD=$(BUILD)/sanitize CFLAGS='$(SANITIZE)' test-programs
	DISCOSWEEP_BUILD=$(abspath $(BUILD))/sanitize $(PYTHON) -m pytest -q -m sanitize $(PYTEST_PARALLEL) $(PYTEST_FLAGS)

C_FILES = $(shell find src include tests -name '*.[ch]')
TIDY_STAMPS = $(patsubst %.c,$(BUILD)/tidy/%.ok,$(filter %.c,$(C_FILES)))

$(BUILD)/tidy/%.ok: %.c .clang-tidy $(shell find src include tests -name '*.h')
	@clang-tidy-22 --quiet $< -- $(PROJECT_CFLAGS) -Itests -DKERNEL_SET=plain && mkdir -p $(@D) && touch $@

lint: $(TIDY_STAMPS)
	@clang-format-22 --dry-run --Werror $(C_FILES)
	$(VENV)/bin/ruff check .
	$(VENV)/bin/ruff format --check .
	$(VENV)/bin/mypy

format:
	@clang-format-22 -i $(C_FILES)
	$(VENV)/bin/ruff check --fix --quiet . ; $(VENV)/bin/ruff format .
