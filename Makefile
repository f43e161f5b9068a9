# make                      build/discosweep
# make deps                 install the Debian packages and the Python environment
# make demo | test | bench  see README.md
# make install PREFIX=DIR
# make wheel                see docs/install.md

VERSION := 0.1.0
BUILD ?= build
PREFIX ?= /usr/local
CFLAGS ?= -O2 -g
PROGRAM := $(BUILD)/discosweep
.DEFAULT_GOAL := all

ifeq ($(origin CC),default)
CC := $(if $(shell command -v gcc-16),gcc-16,gcc)
endif

# `make fuzz` builds with clang, for libFuzzer.
ifeq ($(filter clean,$(MAKECMDGOALS))$(FUZZING),)
GCC_MAJOR := $(shell printf '\043ifndef __clang__\n__GNUC__\n\043endif\n' | $(CC) -E -P -x c - 2>/dev/null)
ifneq ($(shell test "$(strip $(GCC_MAJOR))" -ge 16 2>/dev/null && echo yes),yes)
$(error discosweep is C23 and needs GCC 16 or newer, but "$(CC)" is $(or $(shell $(CC) --version 2>/dev/null | head -n 1),missing). Select one with: make CC=/path/to/gcc-16)
endif
endif

log := $(if $(findstring s,$(firstword -$(MAKEFLAGS))),:,echo)

# For `make demo` and `make test`, which build on up to 8 cores unless -j is given.
PARALLEL = --no-print-directory $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell n=$$(nproc); echo $$((n < 8 ? n : 8))))

include src/libraries.mk

# -ffp-contract=off preserves the source's order of floating-point operations; -fno-math-errno lets sqrtf vectorise.
PROJECT_CFLAGS = -std=c23 -D_GNU_SOURCE -Iinclude -Isrc -DDISCOSWEEP_VERSION='"$(VERSION)"' $(FEATURE_CFLAGS) \
	$(patsubst -I%,-isystem %,$(LIBRARY_CFLAGS))
BUILD_CFLAGS = $(PROJECT_CFLAGS) -Wall -Wextra -Wpedantic -Wshadow -ffp-contract=off -fno-math-errno -fPIC \
	-fno-semantic-interposition -pthread -MMD -MP $(CPPFLAGS) $(CFLAGS)
LINK = $(CC) $(CFLAGS) $(LDFLAGS) -pthread -Wl,--as-needed -o $@ $(filter %.o %.a,$^) $(LIBRARY_LIBS) -lm $(LDLIBS)

# The kernels are one source, compiled once for each instruction set.
KERNEL_SETS := plain $(if $(filter x86_64%,$(shell $(CC) -dumpmachine)),avx2 avx512)
KERNEL_FLAGS_avx2 := -mavx2 -mfma
KERNEL_FLAGS_avx512 := -mavx512f -mavx512dq -mavx512vl -mavx512bw -mfma
KERNEL_SOURCES := $(wildcard src/math/kernels/loops/*.c)
KERNEL_OBJECTS := $(foreach set,$(KERNEL_SETS),$(KERNEL_SOURCES:%.c=$(BUILD)/obj/%.$(set).o))

include src/models/external/preload/preload.mk

CLI_SOURCES := $(wildcard src/cli/*.c)
MPI_SOURCES := $(addprefix src/engine/scheduler/,communicator.c shared_data_broadcast.c watchdog.c)
SINGLE_RANK_SOURCE := src/engine/scheduler/single_rank_communicator.c
LIBRARY_SOURCES := $(filter-out $(CLI_SOURCES) $(KERNEL_SOURCES) $(PRELOAD_SOURCE) \
	$(if $(WITH_MPI),$(SINGLE_RANK_SOURCE),$(MPI_SOURCES)),$(sort $(shell find src -name '*.c')))
LIBRARY_OBJECTS := $(LIBRARY_SOURCES:%.c=$(BUILD)/obj/%.o) $(KERNEL_OBJECTS) $(BUILD)/obj/src/math/stats/distributions.o
ARCHIVE := $(BUILD)/libdiscosweep.a

.PHONY: all clean
all: $(PROGRAM)

$(PROGRAM): $(CLI_SOURCES:%.c=$(BUILD)/obj/%.o) $(ARCHIVE)
	$(if $(filter echo,$(log)),$(describe_libraries))
	@$(log) "  link $@" && $(LINK)

$(ARCHIVE): $(LIBRARY_OBJECTS)
	@rm -f $@ && $(AR) qcs $@ $^

$(BUILD)/obj/%.o: %.c $(BUILD)/flags
	@mkdir -p $(@D) && $(log) "  cc   $<" && $(CC) $(BUILD_CFLAGS) -c $< -o $@

# The one C++ file wraps Boost.Math, which is only headers.
$(BUILD)/obj/%.o: %.cpp $(BUILD)/flags
	@mkdir -p $(@D) && $(log) "  c++  $<" && $(CC) $(subst -std=c23,-std=c++23,$(BUILD_CFLAGS)) \
		-fno-exceptions -fno-rtti -fno-threadsafe-statics -c $< -o $@

define kernel_rule
$(BUILD)/obj/%.$(1).o: %.c $(BUILD)/flags
	@mkdir -p $$(@D) && $(log) "  cc   $$< ($(1))" && $$(CC) $$(BUILD_CFLAGS) $$(KERNEL_FLAGS_$(1)) -DKERNEL_SET=$(1) -c $$< -o $$@
endef
$(foreach set,$(KERNEL_SETS),$(eval $(call kernel_rule,$(set))))

# Objects are rebuilt when the compiler, a flag or a library changes.
$(BUILD)/flags: export FLAGS = $(CC) $(BUILD_CFLAGS) $(LDFLAGS) $(LIBRARY_LIBS)
$(BUILD)/flags: FORCE
	@mkdir -p $(@D) && { echo "$$FLAGS" | cmp -s - $@ || { $(check_minimum_versions) echo "$$FLAGS" > $@; }; }
FORCE:

clean:
	rm -rf $(BUILD)

include $(wildcard jobs/*.mk analysis/*.mk tests/*.mk src/install.mk)
-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
