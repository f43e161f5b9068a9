# make fuzz        runs every tests/fuzz/fuzz_NAME.c under libFuzzer, ASan and UBSan, from tests/fuzz/seeds/NAME/
# make fuzz-NAME   runs one. An input that fails is saved in build/fuzz/NAME/; give it to build/fuzz/fuzz_NAME to replay it.

FUZZ_SECONDS ?= 600
FUZZ_CC ?= clang-22
# Clang looks only for the symboliser of its own version, which is a separate package.
FUZZ_SYMBOLIZER = $(shell command -v llvm-symbolizer-22 || command -v llvm-symbolizer)
FUZZ_BUILD := $(BUILD)/fuzz
FUZZ_NAMES := $(patsubst tests/fuzz/fuzz_%.c,%,$(wildcard tests/fuzz/fuzz_*.c))
FUZZ_RUNS := $(FUZZ_NAMES:%=fuzz-%)
FUZZ_GOALS := $(or $(filter $(FUZZ_RUNS),$(MAKECMDGOALS)),$(FUZZ_RUNS))

.PHONY: fuzz fuzz-programs $(FUZZ_RUNS)
fuzz: $(FUZZ_RUNS)

fuzz-programs:
	@$(MAKE) --no-print-directory FUZZING=yes CC=$(FUZZ_CC) BUILD=$(FUZZ_BUILD) \
		CFLAGS='$(SANITIZE) -fsanitize=fuzzer-no-link' $(FUZZ_GOALS:fuzz-%=$(FUZZ_BUILD)/fuzz_%)

# New inputs go to the first directory, so the seeds are unchanged.
$(FUZZ_RUNS): fuzz-%: fuzz-programs
	@mkdir -p $(FUZZ_BUILD)/$*/corpus
	ASAN_SYMBOLIZER_PATH=$(FUZZ_SYMBOLIZER) $(FUZZ_BUILD)/fuzz_$* -max_total_time=$(FUZZ_SECONDS) -timeout=30 -close_fd_mask=3 -verbosity=0 \
		-print_final_stats=1 -print_funcs=0 -artifact_prefix=$(FUZZ_BUILD)/$*/ $(FUZZ_FLAGS) $(FUZZ_BUILD)/$*/corpus $(wildcard tests/fuzz/seeds/$*)

ifdef FUZZING
$(BUILD)/fuzz_%: $(BUILD)/obj/tests/fuzz/fuzz_%.o $(BUILD)/obj/tests/fuzz/fuzz.o $(ARCHIVE)
	@$(LINK) -fsanitize=fuzzer
endif
