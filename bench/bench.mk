# make bench [BENCH='ARGUMENTS']    `python3 -m bench --help` lists the arguments

BENCH_TOOLS := $(patsubst bench/tools/%.c,$(BUILD)/bench-%,$(wildcard bench/tools/*.c))

.PHONY: bench bench-tools

bench:
	@scripts/need build bench
	@$(MAKE) --no-print-directory all bench-tools
	@python3 -m bench --build $(BUILD) $(BENCH)

bench-tools: $(BENCH_TOOLS)

$(BUILD)/bench-%: $(call objects,bench/tools/%.c $(call sources,common))
	$(LINK) -o $@ $^ $(LDLIBS)
