#include "tracer/selection.h"

#include <string.h>

#include "common/alloc.h"
#include "common/error.h"
#include "common/nearest.h"
#include "common/scope.h"
#include "common/strings.h"

static const struct group {
	const char *name;
	/* None: every call. */
	unsigned traits;
} groups[] = {
	{ "all", 0 },
	{ "file", GROUP_FILE },
	{ "desc", GROUP_DESC },
	{ "net", GROUP_NET },
	{ "network", GROUP_NET },
	{ "process", GROUP_PROCESS },
	{ "memory", GROUP_MEMORY },
	{ "signal", GROUP_SIGNAL },
	{ "ipc", GROUP_IPC },
	{ "time", GROUP_TIME },
	{ "identity", GROUP_IDENTITY },
	{ "system", GROUP_SYSTEM },
};

static const struct {
	enum family refused, detour;
} detours[] = {
	{ FAMILY_READ, FAMILY_PREAD },	      { FAMILY_READ, FAMILY_COPY },
	{ FAMILY_WRITE, FAMILY_PWRITE },      { FAMILY_WRITE, FAMILY_COPY },
	{ FAMILY_CONNECT, FAMILY_FAST_OPEN },
};

static const char *group_name(const void *context, size_t index)
{
	return ((const struct group *)context)[index].name;
}

static const char *syscall_name(const void *context, size_t row)
{
	return row ? ((const struct syscall *)context)[row].name : NULL;
}

static const struct group *group_by_name(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(groups); i++)
		if (strcasecmp(groups[i].name, name) == 0)
			return &groups[i];
	return NULL;
}

int parse_syscall(const char *name, const struct syscall **syscall)
{
	*syscall = syscall_by_name(name);
	if (*syscall)
		return 0;
	if (!name[0])
		return refuse(-EINVAL, "the name of a system call is missing");

	const struct group *group = group_by_name(name);
	return refuse(-EINVAL, "unknown system call '%.64s'; did you mean '%s%s'?", name,
		      group ? "@" : "",
		      group ? group->name
			    : nearest_name(name, syscall_name, syscalls, syscall_count));
}

static int select_group(const char *name, struct selection *selection)
{
	const struct group *group = group_by_name(name);

	if (!group)
		return refuse(-EINVAL, "unknown group of calls '@%.64s'; did you mean '@%s'?", name,
			      nearest_name(name, group_name, groups, ARRAY_SIZE(groups)));
	for (size_t row = 0; row < syscall_count; row++)
		if (!group->traits || (syscalls[row].traits & group->traits))
			memset(selection->closeness[row], group->traits ? BY_GROUP : BY_ALL,
			       VARIANTS);
	return 0;
}

static void select_relatives(const struct syscall *named, struct selection *selection)
{
	uint8_t families[FAMILY_COUNT] = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(detours); i++)
		if (detours[i].refused == named->family)
			families[detours[i].detour] = BY_DETOUR;
	families[named->family] = families[named->split.family] = BY_FAMILY;
	families[FAMILY_NONE] = NOT_SELECTED;

	for (size_t row = 0; row < syscall_count; row++)
		for (int variant = 0; variant < VARIANTS; variant++)
			selection->closeness[row][variant] =
				families[variant_family(&syscalls[row], variant)];
}

static int select_word(const char *word, struct selection *selection)
{
	const struct syscall *named;
	bool alone = word[0] == '=';

	/* strace spells groups with a percent sign. */
	if (word[0] == '@' || word[0] == '%')
		return select_group(word + 1, selection);

	int rc = parse_syscall(word + alone, &named);
	if (rc < 0)
		return rc;
	if (!alone)
		select_relatives(named, selection);
	memset(selection->closeness[syscall_row(named)], BY_NAME, VARIANTS);
	return 0;
}

static void merge(struct selection *whole, const struct selection *part, bool exclude)
{
	for (size_t row = 0; row < syscall_count; row++) {
		for (int variant = 0; variant < VARIANTS; variant++) {
			uint8_t *held = &whole->closeness[row][variant];
			uint8_t given = part->closeness[row][variant];

			if (exclude && given != NOT_SELECTED && given != BY_DETOUR)
				*held = NOT_SELECTED;
			else if (!exclude && given > *held)
				*held = given;
		}
	}
}

int selection_parse(const char *list, struct selection *selection)
{
	AUTO_FREE char *copy = xstrdup(list);
	char *rest = trim(copy);

	/* Exceptions need something to be exceptions from. */
	memset(selection, rest[0] == '!' ? BY_ALL : NOT_SELECTED, sizeof(*selection));
	while (rest) {
		const char *word = trim(strsep(&rest, ","));
		bool exclude = word[0] == '!';
		struct selection part = { 0 };
		int rc = select_word(word + exclude, &part);

		if (rc < 0)
			return rc;
		merge(selection, &part, exclude);
	}
	return 0;
}
