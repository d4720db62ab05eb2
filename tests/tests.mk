# tests/unit/*.c      Check suites, linked with the product
# tests/e2e/*.sh      end-to-end cases, which harness/cases.c runs under Check
# tests/probes/*.c    programs for those cases to jail, each in one file and never sanitized
# tests/vm/           the same cases in a virtual machine with an old kernel

CASES ?= $(wildcard tests/e2e/*.sh)
UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/*.c))
PROBES := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/probes/*.c))
CASE_RUNNER := $(BUILD)/tests/harness/cases
CHECK_LIBS = $(shell $(PKG_CONFIG) --libs check)

.PHONY: test test-vm test-programs check check-unit check-e2e

test:
	@scripts/need build test
	@$(MAKE) --no-print-directory $(PARALLEL) test-programs
	@$(MAKE) --no-print-directory check JOBS=$(or $(JOBS),2)

test-vm:
	@scripts/need build test vm
	@$(MAKE) --no-print-directory $(PARALLEL) test-programs
	@tests/vm/boot $(BUILD) $(CASES)

test-programs: $(PROGRAMS) $(PROBES) $(CASE_RUNNER) $(UNIT_TESTS)

check: check-unit check-e2e

check-unit: $(UNIT_TESTS)
	@set -e; for suite in $^; do $$suite; done

check-e2e: $(PROGRAMS) $(PROBES) $(CASE_RUNNER)
	@tests/harness/run $(BUILD) $(CASES)

$(BUILD)/tests/unit/%: $(call objects,tests/unit/%.c tests/harness/unit.c) $(LIBRARY)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ $(LDLIBS) $(CHECK_LIBS)

$(CASE_RUNNER): tests/harness/cases.c
	@mkdir -p $(@D)
	$(COMPILE) -o $@ $< $(CHECK_LIBS)

$(BUILD)/tests/probes/%: tests/probes/%.c
	@mkdir -p $(@D)
	$(COMPILE) -o $@ $<
