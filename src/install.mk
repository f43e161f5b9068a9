# make install | uninstall [PREFIX=DIR] [DESTDIR=DIR]
# make library              build/libdiscosweep.so
# make dist                 build/discosweep-VERSION.tar.gz, of the files that git tracks

BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
DATADIR ?= $(PREFIX)/share

# Until 1.0, any minor release may change the API.
SONAME := libdiscosweep.so.$(basename $(VERSION))
SHARED_LIBRARY := $(BUILD)/libdiscosweep.so
TARBALL := $(BUILD)/discosweep-$(VERSION).tar.gz
SLURM_SCRIPTS = $(wildcard jobs/*.sbatch) jobs/submit-array

# Quotes a path as one shell word. A relative path starts at $(CURDIR), and an unexpanded "~" is $(HOME).
quoted = '$(subst ','\'',$(1))'
absolute = $(if $(filter /%,$(firstword $(1))),$(1),$(if $(filter ~ ~/%,$(firstword $(1))),$(HOME)$(patsubst ~%,%,$(1)),$(CURDIR)/$(1)))
target = $(call quoted,$(DESTDIR)$(call absolute,$(1)))
escaped = $(subst $() ,\ ,$(call absolute,$(1)))

define PKG_CONFIG_FILE
libdir=$(call escaped,$(LIBDIR))
includedir=$(call escaped,$(INCLUDEDIR))

Name: discosweep
Description: Sweeps and significance tests for discourse-relation classifiers
Version: $(VERSION)
Cflags: -I$${includedir}
Libs: -L$${libdir} $(if $(filter /usr /usr/,$(PREFIX)),,-Wl$(comma)-rpath$(comma)$${libdir} )-ldiscosweep
endef
comma := ,

.PHONY: library install install-data uninstall dist
library: $(SHARED_LIBRARY)

$(SHARED_LIBRARY): $(LIBRARY_OBJECTS) src/api/exports.map
	@$(log) "  link $@" && $(LINK) -shared -Wl,-soname,$(SONAME),--version-script,src/api/exports.map,--no-undefined
	@ln -sf $(@F) $(@D)/$(SONAME)

$(BUILD)/discosweep.1: $(PROGRAM) src/cli/manual.sh
	@sh src/cli/manual.sh $(PROGRAM) > $@.tmp && mv $@.tmp $@

# The files under DATADIR, which the wheel also contains.
install-data: $(BUILD)/discosweep.1
	@cd jobs && find demo -type f ! -name '*.h5' | while read -r file; do \
		install -D -m 644 "$$file" $(call target,$(DATADIR)/discosweep)/"$$file" || exit; done
	@install -D -m 755 -t $(call target,$(DATADIR)/discosweep/slurm) $(SLURM_SCRIPTS)
	@install -D -m 644 -t $(call target,$(DATADIR)/discosweep/examples) analysis/examples/*.*
	@install -D -m 644 -t $(call target,$(DATADIR)/doc/discosweep) LICENSE $(wildcard *.md)
	@install -D -m 644 -t $(call target,$(DATADIR)/doc/discosweep/docs) docs/*.md docs/*.png
	@install -D -m 644 -t $(call target,$(DATADIR)/man/man1) $(BUILD)/discosweep.1
	@install -D -m 644 src/cli/completion.bash $(call target,$(DATADIR)/bash-completion/completions/discosweep)

install: export PKG_CONFIG_TEXT = $(PKG_CONFIG_FILE)
install: $(PROGRAM) $(SHARED_LIBRARY) install-data
	@install -D -m 755 -t $(call target,$(BINDIR)) $(PROGRAM)
	@install -D -m 755 $(SHARED_LIBRARY) $(call target,$(LIBDIR)/$(SONAME))
	@ln -sf $(SONAME) $(call target,$(LIBDIR)/libdiscosweep.so)
	@printf '%s\n' "$$PKG_CONFIG_TEXT" | install -D -m 644 /dev/stdin $(call target,$(LIBDIR)/pkgconfig/discosweep.pc)
	@install -D -m 644 -t $(call target,$(INCLUDEDIR)) include/discosweep.h
	@install -D -m 644 -t $(call target,$(INCLUDEDIR)/discosweep) include/discosweep/*.h
	@$(log) Installed. Try: $(call target,$(BINDIR)/discosweep) run $(call target,$(DATADIR)/discosweep/demo/demo.yaml)

# File by file, so that a user's results in the demo directory are preserved.
installed_in = $(foreach file,$(2),$(call target,$(1)/$(file)))
uninstall:
	@rm -f $(call target,$(BINDIR)/discosweep) \
		$(call installed_in,$(LIBDIR),$(SONAME) libdiscosweep.so pkgconfig/discosweep.pc) \
		$(call installed_in,$(INCLUDEDIR),$(patsubst include/%,%,$(wildcard include/*.h include/*/*.h))) \
		$(call installed_in,$(DATADIR)/discosweep,$(shell cd jobs && find demo -type f ! -name '*.h5') \
			$(SLURM_SCRIPTS:jobs/%=slurm/%) $(patsubst analysis/%,%,$(wildcard analysis/examples/*.*))) \
		$(call installed_in,$(DATADIR)/doc/discosweep,LICENSE $(wildcard *.md docs/*.md docs/*.png)) \
		$(call installed_in,$(DATADIR),man/man1/discosweep.1 bash-completion/completions/discosweep)
	@for directory in $(call target,$(INCLUDEDIR)/discosweep) $(call installed_in,$(DATADIR),discosweep doc/discosweep); do \
		[ ! -d "$$directory" ] || find "$$directory" -type d -empty -delete; done

dist:
	@mkdir -p $(BUILD) && git ls-files -z > $(TARBALL).list
	@tar --create --gzip --file $(TARBALL) --null --files-from $(TARBALL).list --transform 's|^|discosweep-$(VERSION)/|S' \
		--owner 0 --group 0 --numeric-owner --mode go=rX --mtime @$$(git log -1 --format=%ct)
	@rm $(TARBALL).list && echo $(TARBALL)
