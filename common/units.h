/* Sizes and times, as people write them and as we print them. */
#pragma once

#include <stdint.h>
#include <time.h>

#define KIB UINT64_C(1024)
#define MIB (1024 * KIB)
#define GIB (1024 * MIB)

#define MICROSECOND UINT64_C(1000)
#define MILLISECOND (1000 * MICROSECOND)
#define SECOND (1000 * MILLISECOND)

/* "4096", "50M", "1.5 GiB": powers of 1024, in either case. Above zero. Records the error. */
int parse_size(const char *text, uint64_t *bytes);

/* "1.5", "500ms", "2m", "1h": seconds unless it says otherwise. Above zero. Records the error. */
int parse_duration(const char *text, uint64_t *nanoseconds);

struct size_text {
	char text[16];
};

/* "512 B", "1.5 MiB". Use as format_size(n).text. */
struct size_text format_size(uint64_t bytes);

uint64_t nanoseconds_of(struct timespec time);
struct timespec timespec_of(uint64_t nanoseconds);

/* Any clock, in nanoseconds. 0 for one that is gone, such as that of a dead process. */
uint64_t clock_now(clockid_t clock);

/* CLOCK_MONOTONIC, in nanoseconds. */
uint64_t monotonic_now(void);
