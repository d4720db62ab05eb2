# `make fuzz` runs libFuzzer on the option and policy parsers for FUZZ_SECONDS. It starts from the
# example policies and the options' names, and keeps its corpus and any crash in FUZZ_BUILD.

FUZZ_SECONDS ?= 600
FUZZ_BUILD := $(BUILD)/fuzz

.PHONY: fuzz

fuzz:
	@$(MAKE) --no-print-directory BUILD=$(FUZZ_BUILD) CC=clang CFLAGS='-O1 -g' \
		SANITIZE=fuzzer-no-link,address,undefined $(FUZZ_BUILD)/fuzz-options
	@mkdir -p $(FUZZ_BUILD)/corpus
	@{ sed -n 's/^\t{ "\([a-z-]*\)".*/"--\1"\n"\1 = "/p' launcher/options/table.c; \
		printf '"%s"\n' '\x0a---\x0a' '\xff\xfe' '\xef\xbb\xbf' '/../' '**' '~/'; \
	} >$(FUZZ_BUILD)/words
	$(FUZZ_BUILD)/fuzz-options -max_total_time=$(FUZZ_SECONDS) -timeout=10 -close_fd_mask=1 \
		-verbosity=0 -print_final_stats=1 -dict=$(FUZZ_BUILD)/words \
		-artifact_prefix=$(FUZZ_BUILD)/ $(FUZZ_BUILD)/corpus policies

$(BUILD)/fuzz-options: $(call objects,tests/fuzz/options.c) $(LIBRARY)
	$(LINK) -fsanitize=fuzzer -Wl,--wrap=text_load -o $@ $^ $(LDLIBS)
