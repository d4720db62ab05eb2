# `make` builds. `make demo` and `make test` first install the packages that are missing.
#
#   BUILD=DIR           where everything built goes
#   SANITIZE=LIST       as for -fsanitize=; give it a BUILD of its own
#   STRICT=1            warnings are errors
#   CASES=FILES         the end-to-end files that `make test` and `make test-vm` run
#   ONLY=TEXT           of those, the cases with TEXT in their name
#   PREFIX, DESTDIR     for `make install` and `make uninstall`

BUILD ?= build
CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config

LIBRARIES := fuse3 libseccomp jansson libcap
WARNINGS := -Wall -Wextra -Wconversion -Wsign-conversion -Wshadow -Wformat=2 -Wundef -Wvla \
	-Wcast-qual -Wwrite-strings -Wstrict-prototypes -Wmissing-prototypes $(if $(STRICT),-Werror)
HARDENING := -fPIE -fstack-protector-strong -fstack-clash-protection \
	$(if $(SANITIZE),,-U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2)
SANITIZERS := $(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all \
	-fno-omit-frame-pointer)

LANGUAGE = -std=gnu11 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -I. -I$(BUILD) \
	$(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags-only-I $(LIBRARIES)))
COMPILE = $(CC) $(LANGUAGE) $(WARNINGS) $(HARDENING) $(CPPFLAGS) $(CFLAGS) -pthread
LINK = $(CC) $(SANITIZERS) $(CFLAGS) -pthread -pie -Wl,-z,relro,-z,now,--as-needed $(LDFLAGS)
LDLIBS = $(shell $(PKG_CONFIG) --libs $(LIBRARIES))

# For a target that builds in a make of its own, once its packages are there.
PARALLEL = $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))

sources = $(sort $(shell find $(1) -name '*.c'))
objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(1))

PARTS := common unionfuse tracer launcher
LIBRARY := $(BUILD)/libunionjail.a
PROGRAMS := $(BUILD)/unionjail $(BUILD)/unionfuse

.PHONY: all demo lint clean
.DELETE_ON_ERROR:
.SECONDARY:

all: $(PROGRAMS)

$(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(COMPILE) $(SANITIZERS) -MMD -MP -c -o $@ $<

# clang objects to the -1U in libfuse's FUSE_OPT_KEY.
$(call objects,unionfuse/program/arguments.c): WARNINGS += -Wno-implicit-int-conversion

$(LIBRARY): $(call objects,$(filter-out %/main.c,$(call sources,$(PARTS))))
	rm -f $@
	$(AR) qcs $@ $^

$(BUILD)/unionjail: $(call objects,launcher/main.c) $(LIBRARY)
$(BUILD)/unionfuse: $(call objects,unionfuse/main.c) $(LIBRARY)
$(PROGRAMS):
	$(LINK) -o $@ $^ $(LDLIBS)

demo:
	@scripts/need build
	@$(MAKE) --no-print-directory --silent $(PARALLEL) all
	@scripts/demo $(BUILD)

lint:
	@scripts/need build test lint
	@$(MAKE) --no-print-directory --silent $(PARALLEL) all
	@scripts/lint $(LANGUAGE)

clean:
	rm -rf $(BUILD)

include $(wildcard */*.mk)
-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
