$(BUILD)/tests/probes/standalone: CFLAGS += -static-pie
