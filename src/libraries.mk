# Finds each library: the user's NAME_CFLAGS and NAME_LIBS first, then pkg-config, then plain -l flags.

PKG_CONFIG ?= pkg-config
MPICC ?= mpicc

# Defines a variable that is evaluated once, at its first use, which is after `make deps` has run.
define_lazy = $(eval $(1) = $$(eval $(1) := $(2))$$($(1)))

# $(call library,NAME,pkg-config names,plain flags)
define library
LIBRARIES += $(1)
$(call define_lazy,$(1)_PACKAGE,$$(firstword $$(foreach p,$(2),$$(shell $(PKG_CONFIG) --exists $$p 2>/dev/null && echo $$p))))
$(if $(filter undefined,$(origin $(1)_CFLAGS)),$(call define_lazy,$(1)_CFLAGS,$$(if $$($(1)_PACKAGE),$$(shell $(PKG_CONFIG) --cflags $$($(1)_PACKAGE)))))
$(if $(filter undefined,$(origin $(1)_LIBS)),$(call define_lazy,$(1)_LIBS,$$(if $$($(1)_PACKAGE),$$(shell $(PKG_CONFIG) --libs $$($(1)_PACKAGE)),$(3))))
endef

$(eval $(call library,HDF5,hdf5 hdf5-serial,-lhdf5))
$(eval $(call library,BLAS,openblas,-lopenblas))
$(eval $(call library,GLIB,glib-2.0,-lglib-2.0))
$(eval $(call library,YAML,yaml-0.1,-lyaml))
$(eval $(call library,EXPAT,expat,-lexpat))
$(eval $(call library,JANSSON,jansson,-ljansson))
$(eval $(call library,CSV,libcsv,-lcsv))
$(eval $(call library,ZLIB,zlib,-lz))
$(eval $(call library,ZIP,libzip,-lzip))
$(eval $(call library,LZF,,-llzf))
$(eval $(call library,XXHASH,libxxhash,-lxxhash))
$(eval $(call library,HWLOC,hwloc,-lhwloc))
# Boost.Math is only headers, but an unoptimised or hardened build of them uses libstdc++.
$(eval $(call library,BOOST,,-lstdc++))

# The mpicc of Open MPI, and of MPICH and its derivatives, prints its command line, whichever compiler it wraps.
# Set WITH_MPI= for a program that runs on one node.
WITH_MPI ?= yes
LIBRARIES += $(if $(WITH_MPI),MPI)
$(call define_lazy,MPI_COMMAND,$$(shell $(MPICC) -show 2>/dev/null | sed 's/"//g; s/-Xlinker /-Wl$$(comma)/g'))
comma := ,
ifeq ($(origin MPI_CFLAGS),undefined)
$(call define_lazy,MPI_CFLAGS,$$(filter -I% -D%,$$(MPI_COMMAND)))
endif
ifeq ($(origin MPI_LIBS),undefined)
$(call define_lazy,MPI_LIBS,$$(or $$(filter -L% -l% -Wl%,$$(MPI_COMMAND)),-lmpi))
endif

# Only the Japanese study needs these two. Set WITH_MECAB= or WITH_LIBLINEAR= to build without one.
has_header = $(shell printf '\043include <$(1)>\n' | $(CC) $(CPPFLAGS) $(2) -E -x c - >/dev/null 2>&1 && echo yes)
ifeq ($(origin WITH_MECAB),undefined)
$(call define_lazy,WITH_MECAB,$$(call has_header,mecab.h,$$(MECAB_CFLAGS)))
endif
ifeq ($(origin WITH_LIBLINEAR),undefined)
$(call define_lazy,WITH_LIBLINEAR,$$(call has_header,linear.h,$$(LIBLINEAR_CFLAGS)))
endif
MECAB_LIBS ?= -lmecab
LIBLINEAR_LIBS ?= -llinear
OPTIONAL = $(if $(WITH_MECAB),MECAB) $(if $(WITH_LIBLINEAR),LIBLINEAR)

FEATURE_CFLAGS = $(addprefix -DWITH_,$(OPTIONAL))
LIBRARY_CFLAGS = $(foreach name,$(LIBRARIES) $(OPTIONAL),$($(name)_CFLAGS))
LIBRARY_LIBS = $(foreach name,$(LIBRARIES) $(OPTIONAL),$($(name)_LIBS))
describe_libraries = @$(foreach name,$(LIBRARIES) $(OPTIONAL),printf '  with %-10s%s\n' $(name) '$(strip $($(name)_LIBS))';) \
	$(foreach name,$(filter-out $(OPTIONAL),MECAB LIBLINEAR),echo '  without $(name): the Japanese study needs it';)

# $(call require,header,preprocessor condition,description,NAME of its flags) is a shell command.
require = printf '\043include <$(1)>\n\043if !($(2))\n\043error\n\043endif\n' | \
	$(CC) $(CPPFLAGS) $(CFLAGS) $(LIBRARY_CFLAGS) -E -x c - >/dev/null 2>&1 || { \
	echo 'discosweep needs $(3), but <$(1)> is missing or from another version.$(if $(4), Run "make deps"$(comma) load its module or set $(4)_CFLAGS.)' >&2; exit 1; };
check_minimum_versions = \
	$(call require,features.h,__GLIBC_PREREQ(2, 28),glibc 2.28 or later) \
	$(call require,glib.h,GLIB_CHECK_VERSION(2, 74, 0),GLib 2.74 or later,GLIB) \
	$(call require,H5public.h,H5_VERSION_GE(1, 12, 1) || (H5_VERS_MINOR == 10 && H5_VERSION_GE(1, 10, 7)),HDF5 1.10.7 or later (but not 1.12.0),HDF5) \
	$(if $(WITH_MPI),$(call require,mpi.h,MPI_VERSION >= 3,MPI 3 or later,MPI)) \
	$(call require,hwloc.h,HWLOC_API_VERSION >= 0x20300,hwloc 2.3 or later,HWLOC) \
	$(call require,xxhash.h,XXH_VERSION_NUMBER >= 800,xxHash 0.8 or later,XXHASH) \
	$(call require,boost/version.hpp,BOOST_VERSION >= 107400,Boost.Math 1.74 or later,BOOST)
