/* Values, written as text for people or as JSON. The emitter puts the commas between them. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include "common/error.h"

struct emitter {
	FILE *out;
	bool json;
	bool comma_due;
};

void emit_number(struct emitter *emitter, int64_t number);

/* Our own ASCII, such as O_RDONLY or 0x7f00: bare in text, a string in JSON. */
void emit_word(struct emitter *emitter, const char *format, ...) PRINTF_LIKE(2);

/* Hexadecimal, or NULL. */
void emit_pointer(struct emitter *emitter, uint64_t address);

/* The program's bytes, quoted and escaped. `cut` adds three dots. */
void emit_string(struct emitter *emitter, const void *bytes, size_t length, bool cut);

/* Lists are in [ ], and structures in { } with a key before each value. */
void emit_open(struct emitter *emitter, char bracket);
void emit_close(struct emitter *emitter, char bracket);
void emit_key(struct emitter *emitter, const char *key);
