#include "launcher/jail/exposure.h"

#include <fcntl.h>
#include <string.h>

#include "common/alloc.h"
#include "common/error.h"
#include "common/paths.h"
#include "common/scope.h"
#include "common/tree.h"
#include "launcher/paths/locate.h"
#include "unionfuse/base/matcher.h"

struct walk {
	const struct jail_plan *plan;
	exposure_visitor *visit;
	void *context;
	/* The directory being read. */
	const char *path;
	int fd;
	const struct match *match;
};

static bool is_bound(const struct options *options, const char *path)
{
	for (size_t i = 0; i < options->binds.count; i++)
		if (strcmp(options->binds.items[i], path) == 0)
			return true;
	return false;
}

static int judge_entry(void *context, const struct dirent64 *entry);

static int descend(const struct walk *above, const char *name, const char *path,
		   const struct match *match)
{
	if (!match->verdict.hidden && !match_awaits(match, PATH_HIDE) &&
	    !match_awaits(match, PATH_SEAL) && !match_awaits(match, PATH_READ_ONLY))
		return 0;

	AUTO_CLOSE int fd =
		SYS(openat(above->fd, name, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
	struct walk walk = { above->plan, above->visit, above->context, path, fd, match };
	int rc = fd < 0 ? fd : scan_directory(fd, judge_entry, &walk);

	/* What we cannot look into, the program might open up with chmod. */
	if (rc == -EACCES)
		above->visit(above->context, path, true);
	return rc == -ENOTDIR || rc == -ENOENT || rc == -EACCES ? 0 : rc;
}

static int judge_entry(void *context, const struct dirent64 *entry)
{
	const struct walk *walk = context;
	AUTO(match_release) struct match match = match_step(walk->match, entry->d_name);
	AUTO_FREE char *path = path_join(walk->path, entry->d_name);
	bool is_directory = entry->d_type == DT_DIR || entry->d_type == DT_UNKNOWN;

	if (is_bound(&walk->plan->options, path))
		return 0;
	if (!verdict_shows(match.verdict, is_directory)) {
		walk->visit(walk->context, path, true);
		return 0;
	}
	if (match.verdict.read_only && !walk->match->verdict.read_only)
		walk->visit(walk->context, path, false);
	return is_directory ? descend(walk, entry->d_name, path, &match) : 0;
}

int exposure_each(const struct jail_plan *plan, const char *bind, exposure_visitor *visit,
		  void *context)
{
	/* The seal on /dev only keeps the union out of it. */
	if (path_within(bind, "/dev"))
		return 0;

	const struct strings host = { 0 };
	AUTO(locate_rules_release)
	struct pattern *rules = locate_rules(&host, plan->view.rules, plan->view.rule_count);
	AUTO(match_release) struct match match = locate_match(rules, bind);
	if (match.verdict.sealed)
		return refuse(-EPERM, "cannot bind %s: no jail may see the stored jails", bind);

	/* Only what exists can be covered, and a jail may be stored or started while this one runs.
	 */
	int rc = 0;
	if (plan->state_dir && path_within(plan->state_dir, bind))
		rc = make_private_path(plan->state_dir);

	/* To bind a path is to allow it. */
	match.verdict = (struct verdict){ 0 };
	if (rc == 0)
		rc = descend(&(struct walk){ plan, visit, context, .fd = AT_FDCWD }, bind, bind,
			     &match);
	return rc < 0 ? fail(rc, "cannot apply the path rules to the bound %s", bind) : 0;
}
