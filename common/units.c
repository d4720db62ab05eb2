#include "common/units.h"

#include <string.h>
#include <strings.h>
#include <time.h>

#include "common/error.h"
#include "common/scope.h"

struct unit {
	const char *spellings[4];
	uint64_t factor;
};

struct quantity {
	const char *name, *examples;
	struct unit units[6];
};

static const struct quantity sizes = {
	"size",
	"4096, 50M or 1.5G",
	{
		{ { "", "B" }, 1 },
		{ { "K", "KB", "KiB" }, KIB },
		{ { "M", "MB", "MiB" }, MIB },
		{ { "G", "GB", "GiB" }, GIB },
		{ { "T", "TB", "TiB" }, 1024 * GIB },
	},
};

static const struct quantity times = {
	"time",
	"1.5, 500ms, 2m or 1h",
	{
		{ { "", "s", "sec" }, SECOND },
		{ { "ms" }, MILLISECOND },
		{ { "m", "min" }, 60 * SECOND },
		{ { "h" }, 3600 * SECOND },
		{ { "d" }, 86400 * SECOND },
	},
};

static uint64_t factor_of(const struct quantity *quantity, const char *suffix)
{
	for (const struct unit *unit = quantity->units; unit->factor; unit++)
		for (const char *const *spelling = unit->spellings; *spelling; spelling++)
			if (strcasecmp(*spelling, suffix) == 0)
				return unit->factor;
	return 0;
}

static int parse_quantity(const struct quantity *quantity, const char *text, uint64_t *result)
{
	char *end;
	long double value = strtold(text, &end);
	size_t digits = strspn(text, "0123456789.");

	value *= (long double)factor_of(quantity, end + strspn(end, " "));
	if (end != text + digits || !(value >= 1)) {
		error_record(0, "'%s' is not a %s above zero", text, quantity->name);
		error_hint("Write it as %s.", quantity->examples);
		return -EINVAL;
	}
	if (value >= (long double)INT64_MAX)
		return refuse(-ERANGE, "the %s '%s' is too large", quantity->name, text);
	*result = (uint64_t)(value + 0.5L);
	return 0;
}

int parse_size(const char *text, uint64_t *bytes)
{
	return parse_quantity(&sizes, text, bytes);
}

int parse_duration(const char *text, uint64_t *nanoseconds)
{
	return parse_quantity(&times, text, nanoseconds);
}

struct size_text format_size(uint64_t bytes)
{
	static const char *const names[] = { "B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB" };
	struct size_text result;
	double value = (double)bytes;
	size_t unit = 0;

	for (; value >= 1024 && unit + 1 < ARRAY_SIZE(names); unit++)
		value /= 1024;
	snprintf(result.text, sizeof(result.text), "%.*f %s", unit && value != (double)(int)value,
		 value, names[unit]);
	return result;
}

uint64_t nanoseconds_of(struct timespec time)
{
	return (uint64_t)time.tv_sec * SECOND + (uint64_t)time.tv_nsec;
}

struct timespec timespec_of(uint64_t nanoseconds)
{
	return (struct timespec){ (time_t)(nanoseconds / SECOND), (long)(nanoseconds % SECOND) };
}

uint64_t clock_now(clockid_t clock)
{
	struct timespec now;

	return clock_gettime(clock, &now) < 0 ? 0 : nanoseconds_of(now);
}

uint64_t monotonic_now(void)
{
	return clock_now(CLOCK_MONOTONIC);
}
