/* Hashes that are the same in every process, since inode numbers and cookies are made of them. */
#pragma once

#include <stdint.h>

static inline uint64_t hash_mix(uint64_t a, uint64_t b)
{
	uint64_t x = (a ^ 0x2545f4914f6cdd1d) * 0x9e3779b97f4a7c15 + b;

	x = (x ^ x >> 32) * 0xd6e8feb86659fd93;
	x = (x ^ x >> 32) * 0xd6e8feb86659fd93;
	return x ^ x >> 32;
}

static inline uint64_t hash_text(const char *text)
{
	uint64_t state = 0, word = 0;

	for (unsigned count = 1; *text; text++, count++) {
		word = word << 8 | (unsigned char)*text;
		if (count % 8 == 0) {
			state = hash_mix(state, word);
			word = 0;
		}
	}
	return hash_mix(state, word);
}
