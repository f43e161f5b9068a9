# make wheel                          a wheel for glibc 2.28, built against conda-forge's libraries; needs micromamba
# make wheel WHEEL_LIBRARIES=system   a wheel of the objects in $(BUILD) and this system's libraries, for its glibc

WHEEL_LIBRARIES ?= conda-forge
WHEEL_DIRECTORY ?= $(BUILD)
SINGLE_RANK_PROGRAM := $(BUILD)/single-rank/discosweep
MANYLINUX_BUILD := $(BUILD)/manylinux
MANYLINUX_PREFIX := $(abspath $(MANYLINUX_BUILD))/prefix

# The communicator precedes the archive, so the linker extracts none of the archive's MPI objects.
$(SINGLE_RANK_PROGRAM): $(patsubst %.c,$(BUILD)/obj/%.o,$(CLI_SOURCES) $(SINGLE_RANK_SOURCE)) $(ARCHIVE)
	@mkdir -p $(@D) && $(log) "  link $@" && $(LINK)
test-programs: $(SINGLE_RANK_PROGRAM)

.PHONY: wheel
ifeq ($(WHEEL_LIBRARIES),system)
wheel: $(SINGLE_RANK_PROGRAM) $(BUILD)/discosweep.1
	@test -x $(PYTHON) || { echo "$(PYTHON) is missing; run: make deps" >&2; exit 2; }
	@data=$$(mktemp -d) && trap 'rm -rf "$$data"' EXIT && \
		$(MAKE) -s install-data --assume-old=$(BUILD)/discosweep.1 DESTDIR= DATADIR="$$data" && \
		$(PYTHON) jobs/wheel/build_wheel.py --program $< --data-directory "$$data" \
			--output-directory $(call quoted,$(WHEEL_DIRECTORY)) $(WHEEL_OPTIONS)
else ifeq ($(WHEEL_LIBRARIES),conda-forge)
find_system_library = $(abspath $(shell $(CC) -print-file-name=$(1)))

# conda-forge has no libcsv, liblzf or LIBLINEAR, so these are the system's. The first two use only old glibc symbols,
# and the third is linked statically.
$(MANYLINUX_PREFIX)/.complete: jobs/wheel/conda-packages.txt
	@command -v micromamba >/dev/null || { echo "make wheel needs micromamba (see docs/install.md); without it," \
		"WHEEL_LIBRARIES=system builds a wheel for this system's glibc" >&2; exit 2; }
	rm -rf $(@D) && CONDA_OVERRIDE_GLIBC=2.28 micromamba create --quiet --yes --prefix $(@D) --override-channels \
		--channel conda-forge --file $<
	ln -s /usr/include/csv.h /usr/include/liblzf /usr/include/linear.h $(@D)/include
	ln -s $(foreach name,libcsv.so liblzf.so liblinear.a,$(call find_system_library,$(name))) $(@D)/lib
	@touch $@

wheel: $(MANYLINUX_PREFIX)/.complete
	@PKG_CONFIG_PATH= PKG_CONFIG_LIBDIR=$(MANYLINUX_PREFIX)/lib/pkgconfig $(MAKE) $(PARALLEL) wheel \
		WHEEL_LIBRARIES=system BUILD=$(MANYLINUX_BUILD) WHEEL_DIRECTORY=$(call quoted,$(WHEEL_DIRECTORY)) \
		CC='$(CC) --sysroot=$(MANYLINUX_PREFIX)/x86_64-conda-linux-gnu/sysroot' CFLAGS='$(CFLAGS) -g0' \
		CPPFLAGS='-isystem $(MANYLINUX_PREFIX)/include' \
		LDFLAGS='-L$(MANYLINUX_PREFIX)/lib -Wl,-rpath,$(MANYLINUX_PREFIX)/lib' \
		WITH_MPI= WITH_MECAB=yes WITH_LIBLINEAR=yes LIBLINEAR_LIBS='-llinear -lopenblas -lstdc++' \
		WHEEL_OPTIONS='--search-directory $(MANYLINUX_PREFIX)/lib --static-library $(MANYLINUX_PREFIX)/lib/liblinear.a'
else
$(error WHEEL_LIBRARIES is conda-forge or system, not "$(WHEEL_LIBRARIES)")
endif
