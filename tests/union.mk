# tests/twin/    union-twin, which holds a mounted union against a plain copy under random steps
# tests/union/   cases that a union and a plain directory must answer alike, and their runner

TWIN := $(BUILD)/tests/probes/union-twin

.PHONY: check-threads

test-programs check-e2e: $(TWIN)

check-threads:
	@$(MAKE) --no-print-directory BUILD=$(BUILD)/tsan SANITIZE=thread check-e2e \
		CASES="tests/e2e/union-races.sh tests/e2e/union-live.sh"

$(TWIN): $(wildcard tests/twin/* common/*.h) $(addprefix common/,alloc.c escape.c io.c paths.c tree.c)
	@mkdir -p $(@D)
	$(COMPILE) -o $@ $(filter %.c,$^)
