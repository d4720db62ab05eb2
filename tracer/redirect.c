#include "tracer/redirect.h"

#include <fcntl.h>
#include <string.h>

#include "common/alloc.h"
#include "common/paths.h"
#include "common/scope.h"
#include "tracer/proc.h"

void redirects_anchor(struct redirects *redirects, const struct call_rules *rules, pid_t tid)
{
	AUTO_FREE char *start = proc_path_of(tid, AT_FDCWD);

	for (size_t i = 0; i < rules->redirection_count; i++) {
		const struct redirection *rule = &rules->redirections[i];

		APPEND(redirects->items, redirects->count,
		       (struct redirection){ path_from(start ? start : "/", rule->from),
					     path_from(start ? start : "/", rule->to) });
	}
}

void redirects_release(struct redirects *redirects)
{
	for (size_t i = 0; i < redirects->count; i++) {
		free(redirects->items[i].from);
		free(redirects->items[i].to);
	}
	free(redirects->items);
}

/* The longest OLD wins, and then the later rule. */
static const struct redirection *best_match(const struct redirects *redirects, const char *path)
{
	const struct redirection *best = NULL;

	for (size_t i = 0; i < redirects->count; i++) {
		const struct redirection *rule = &redirects->items[i];

		if (path_within(path, rule->from) && (!best || path_within(rule->from, best->from)))
			best = rule;
	}
	return best;
}

/* What argument `arg` should say instead, or NULL. */
static char *replacement(const struct redirects *redirects, struct memory *memory,
			 const struct call *call, int arg)
{
	char given[PATH_MAX];
	ssize_t length = memory_read_string(memory, call->args[arg], given, sizeof(given));

	if (length <= 0)
		return NULL;

	AUTO_FREE char *start =
		given[0] == '/' ? xstrdup("/") : proc_start_of(memory->tid, call, arg);
	if (!start)
		return NULL;

	AUTO_FREE char *path = path_from(start, given);
	const struct redirection *rule = best_match(redirects, path);
	if (!rule)
		return NULL;
	/* With NEW below OLD, a directory that was redirected once must not be so again. */
	if (given[0] != '/' && path_within(start, rule->to) && path_within(rule->to, rule->from))
		return NULL;

	const char *below = path_below(path, rule->from);
	AUTO_FREE char *moved = path_from(rule->to, below);
	return xformat("%s%s", moved, given[length - 1] == '/' ? "/" : "");
}

int redirect_paths(const struct redirects *redirects, struct memory *memory, struct task *task)
{
	struct call *call = &task->call;
	uint64_t used = 0;

	for (int arg = 0; (arg = find_arg(call->syscall, ARG_PATH, arg)) >= 0; arg++) {
		AUTO_FREE char *path = replacement(redirects, memory, call, arg);

		if (!path)
			continue;

		size_t size = strlen(path) + 1;
		if (size > PATH_MAX)
			return -ENAMETOOLONG;
		if (!task->slot)
			task->slot = scratch_take(task->scratch);
		if (!task->slot)
			return -EAGAIN;
		if (!memory_write(memory, task->slot + used, path, size)) {
			/* The program has unmapped it. */
			task->slot = 0;
			return -EFAULT;
		}
		call->args[arg] = task->slot + used;
		used += size;
	}
	return 0;
}
