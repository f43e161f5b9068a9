# The preload library is linked on its own and embedded in the program. It is loaded into users' programs, so it takes
# none of CFLAGS, which may have a sanitizer.
PRELOAD_SOURCE := src/models/external/preload/preload.c
PRELOAD_LIBRARY := $(BUILD)/preload/preload.so
PRELOAD_USER := src/models/external/observer/preload_library

$(PRELOAD_LIBRARY): $(PRELOAD_SOURCE) $(dir $(PRELOAD_SOURCE))observer_protocol.h $(BUILD)/flags
	@mkdir -p $(@D) && $(log) "  cc   $<" && $(CC) -std=c23 -D_GNU_SOURCE -Isrc -O2 -Wall -Wextra -fPIC -shared -s \
		-fno-delete-null-pointer-checks -Wl,-z,now -o $@ $< -ldl

$(BUILD)/obj/$(PRELOAD_USER).o $(BUILD)/tidy/$(PRELOAD_USER).ok: $(PRELOAD_LIBRARY)
$(BUILD)/obj/$(PRELOAD_USER).o $(BUILD)/tidy/$(PRELOAD_USER).ok: private PROJECT_CFLAGS += --embed-dir=$(BUILD)/preload
