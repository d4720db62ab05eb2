# `make cross-check` compiles the tracer for aarch64. The libraries' headers suit any architecture.

CROSS_CC ?= aarch64-linux-gnu-gcc

.PHONY: cross-check

cross-check:
	@$(MAKE) --no-print-directory BUILD=$(BUILD)/aarch64 CC=$(CROSS_CC) STRICT=1 \
		$(patsubst $(BUILD)/%,$(BUILD)/aarch64/%,$(call objects,$(call sources,tracer)))
