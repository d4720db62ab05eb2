#include "tracer/rules.h"

#include <ctype.h>
#include <limits.h>
#include <string.h>

#include "common/alloc.h"
#include "common/error.h"
#include "common/nearest.h"
#include "common/scope.h"
#include "common/strings.h"
#include "tracer/ruleset.h"
#include "tracer/selection.h"

enum {
	/* Above every errno that has a name. */
	ERRNO_LIMIT = 256
};

struct call_rules *call_rules_new(void)
{
	return xalloc(sizeof(struct call_rules));
}

void call_rules_free(struct call_rules *rules)
{
	if (!rules)
		return;
	for (size_t i = 0; i < rules->redirection_count; i++) {
		free(rules->redirections[i].from);
		free(rules->redirections[i].to);
	}
	free(rules->redirections);
	free(rules->edits);
	free(rules);
}

/* As C writes it: decimal, 0x hexadecimal or 0 octal, of either sign. */
static int parse_integer(const char *text, int64_t *value)
{
	char *end;

	errno = 0;
	*value = text[0] == '-' ? strtoll(text, &end, 0) : (int64_t)strtoull(text, &end, 0);
	if (end == text || *end)
		return refuse(-EINVAL, "'%.64s' is not a whole number", text);
	return errno ? refuse(-EINVAL, "'%.64s' does not fit in 64 bits", text) : 0;
}

static const char *errno_name(const void *context, size_t number)
{
	(void)context;
	return number ? strerrorname_np((int)number) : NULL;
}

/* "EACCES" or "13", as the negative number that a call returns. */
static int parse_errno(const char *text, int64_t *result)
{
	static const char *const synonyms[ERRNO_LIMIT] = {
		[EWOULDBLOCK] = "EWOULDBLOCK", [ENOTSUP] = "ENOTSUP", [EDEADLOCK] = "EDEADLOCK"
	};

	for (size_t number = 1; number < ERRNO_LIMIT; number++) {
		const char *name = errno_name(NULL, number), *synonym = synonyms[number];
		char digits[8];

		snprintf(digits, sizeof(digits), "%zu", number);
		if (name && (strcasecmp(text, name) == 0 || strcmp(text, digits) == 0 ||
			     (synonym && strcasecmp(text, synonym) == 0))) {
			*result = -(int64_t)number;
			return 0;
		}
	}
	if (!isalpha((unsigned char)text[0]))
		return refuse(-EINVAL, "'%.64s' is not an errno, such as EACCES or 13", text);
	return refuse(-EINVAL, "unknown errno '%.64s'; did you mean '%s'?", text,
		      nearest_name(text, errno_name, NULL, ERRNO_LIMIT));
}

static int parse_fake_result(const char *text, int64_t *result)
{
	const char *name = text + (text[0] == '-');

	return toupper((unsigned char)name[0]) == 'E' ? parse_errno(name, result)
						      : parse_integer(text, result);
}

/* Whether a rule of this kind goes as far as a call that its list holds so loosely. */
static bool reaches(enum call_rule_kind kind, const struct syscall *syscall, enum closeness how)
{
	bool refuses = kind == CALL_DENY || kind == CALL_KILL || kind == CALL_ASK;

	if (how == BY_DETOUR)
		return refuses;
	if (how <= BY_GROUP && (syscall->traits & SPARED) && kind != CALL_TRACE)
		return false;
	return how != NOT_SELECTED;
}

static void apply(struct ruling *ruling, enum call_rule_kind kind, uint8_t how, int64_t result)
{
	static const uint8_t verdicts[] = { [CALL_DENY] = VERDICT_DENY,
					    [CALL_KILL] = VERDICT_KILL,
					    [CALL_FAKE] = VERDICT_FAKE,
					    [CALL_ASK] = VERDICT_ASK };

	if (kind == CALL_TRACE) {
		ruling->traced = true;
	} else if (kind == CALL_ONLY) {
		ruling->listed = true;
	} else if (how >= ruling->closeness) {
		ruling->verdict = verdicts[kind];
		ruling->closeness = how;
		ruling->result = result;
	}
}

static int add_list(struct call_rules *rules, enum call_rule_kind kind, char *text)
{
	bool takes_result = kind == CALL_DENY || kind == CALL_FAKE;
	const char *list = takes_result ? strsep(&text, ":") : text;
	struct selection selection;
	int64_t result = -EPERM;
	int rc = selection_parse(list, &selection);

	if (rc == 0 && kind == CALL_DENY && text)
		rc = parse_errno(trim(text), &result);
	if (rc == 0 && kind == CALL_FAKE)
		rc = text ? parse_fake_result(trim(text), &result)
			  : refuse(-EINVAL, "expected CALLS:VALUE, such as getuid:0");
	if (rc < 0)
		return rc;

	for (size_t row = 0; row < syscall_count; row++) {
		for (int variant = 0; variant < VARIANTS; variant++) {
			uint8_t how = selection.closeness[row][variant];

			if (!reaches(kind, &syscalls[row], how))
				continue;
			apply(&rules->rulings[row][variant], kind, how, result);
			if (kind != CALL_ONLY && how > BY_ALL && (syscalls[row].traits & IN_VDSO))
				rules->hides_vdso = true;
		}
	}
	return 0;
}

/* The argument of `other` that means the same: the second of mkdir is the third of mkdirat. */
static int counterpart(const struct syscall *named, int arg, const struct syscall *other)
{
	enum arg_kind kind = named->args[arg];
	int found = -1;

	if (kind <= ARG_POINTER)
		return other->args[arg] == kind ? arg : -1;
	for (int i = 0; i <= arg; i++) {
		if (named->args[i] != kind)
			continue;
		found = find_arg(other, kind, found + 1);
		if (found < 0)
			break;
	}
	return found;
}

static void edit_family(struct call_rules *rules, struct arg_edit edit, const struct selection *all)
{
	for (size_t row = 0; row < syscall_count; row++) {
		bool selected = false;

		for (int variant = 0; variant < VARIANTS; variant++)
			if (all->closeness[row][variant] >= BY_FAMILY)
				selected = rules->rulings[row][variant].edited = true;
		if (!selected)
			continue;
		rules->hides_vdso |= (syscalls[row].traits & IN_VDSO) != 0;
		edit.syscall = &syscalls[row];
		edit.arg = counterpart(edit.named, edit.named_arg, edit.syscall);
		APPEND(rules->edits, rules->edit_count, edit);
	}
}

static int add_edit(struct call_rules *rules, char *text)
{
	char *name = trim(strsep(&text, ":")), *number = strsep(&text, "=");
	struct selection selection;
	struct arg_edit edit;
	int64_t position = 0, value = 0;

	if (!text)
		return refuse(-EINVAL, "expected CALL:N=VALUE, such as mkdir:2=0700");

	int rc = parse_syscall(name + (name[0] == '='), &edit.named);
	if (rc == 0)
		rc = selection_parse(name, &selection);
	if (rc == 0)
		rc = parse_integer(trim(number), &position);
	if (rc == 0)
		rc = parse_integer(trim(text), &value);
	if (rc < 0)
		return rc;
	if (position < 1 || position > arg_count(edit.named))
		return refuse(-EINVAL, "%s has no argument %lld: it takes %d, counted from 1",
			      edit.named->name, (long long)position, arg_count(edit.named));

	edit.named_arg = (int)position - 1;
	edit.value = (uint64_t)value;
	edit_family(rules, edit, &selection);
	return 0;
}

/* The shell leaves a tilde alone behind the "=", and no shell reads a policy file. */
static char *expand_home(const char *path)
{
	const char *home = getenv("HOME");

	if (home && path[0] == '~' && (path[1] == '/' || path[1] == '\0'))
		return xformat("%s%s", home, path + 1);
	return xstrdup(path);
}

static int add_redirection(struct call_rules *rules, char *text)
{
	const char *from = trim(strsep(&text, "=")), *to = text ? trim(text) : "";

	if (!from[0] || !to[0])
		return refuse(-EINVAL, "expected OLD=NEW, such as /etc/hosts=./hosts");
	if (strlen(from) >= PATH_MAX || strlen(to) >= PATH_MAX)
		return refuse(-ENAMETOOLONG, "a path may have at most %d bytes", PATH_MAX - 1);
	APPEND(rules->redirections, rules->redirection_count,
	       (struct redirection){ expand_home(from), expand_home(to) });
	return 0;
}

int call_rules_add(struct call_rules *rules, enum call_rule_kind kind, const char *value)
{
	AUTO_FREE char *text = xstrdup(value);
	int rc = kind == CALL_SET_ARG	 ? add_edit(rules, text)
		 : kind == CALL_REDIRECT ? add_redirection(rules, text)
					 : add_list(rules, kind, text);

	if (rc == 0)
		rules->kinds |= 1U << kind;
	return rc;
}
