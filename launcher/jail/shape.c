#include "launcher/jail/shape.h"

#include <inttypes.h>
#include <string.h>

#include "common/alloc.h"
#include "common/error.h"
#include "common/pathmap.h"
#include "common/scope.h"
#include "launcher/paths/locate.h"
#include "launcher/records.h"

/* In the stored jail's directory. The rules and the bases are in its view. */
#define SHAPE_FILE "started"

struct shape {
	uint64_t root, listed_files_only, size, cap;
	struct strings binds, tmpfs, read_only;
};

static const struct field {
	const char *key;
	size_t offset;
	bool is_list;
} fields[] = {
	{ "root", offsetof(struct shape, root), false },
	{ "listed-files-only", offsetof(struct shape, listed_files_only), false },
	{ "size", offsetof(struct shape, size), false },
	{ "cap", offsetof(struct shape, cap), false },
	{ "bind", offsetof(struct shape, binds), true },
	{ "tmpfs", offsetof(struct shape, tmpfs), true },
	{ "read-only", offsetof(struct shape, read_only), true },
};

static void write_shape(FILE *out, const void *shape)
{
	for (size_t i = 0; i < ARRAY_SIZE(fields); i++) {
		const void *value = (const char *)shape + fields[i].offset;
		const struct strings *list = value;

		for (size_t j = 0; fields[i].is_list && j < list->count; j++)
			record_write(out, fields[i].key, list->items[j]);
		if (!fields[i].is_list) {
			AUTO_FREE char *text = xformat("%" PRIu64, *(const uint64_t *)value);

			record_write(out, fields[i].key, text);
		}
	}
}

int shape_record(const struct jail_plan *plan, uint64_t upper_bytes)
{
	const struct options *options = &plan->options;
	const struct shape shape = { options->root,
				     options->listed_files_only,
				     options->limits.upper_bytes,
				     upper_bytes,
				     options->binds,
				     options->tmpfs,
				     options->read_only };
	int rc = records_replace(plan->store->dir_fd, SHAPE_FILE, write_shape, &shape);

	return rc < 0 ? fail(rc, "cannot record how the jail was started") : 0;
}

static int read_field(void *shape, const char *key, const char *text)
{
	for (size_t i = 0; i < ARRAY_SIZE(fields); i++) {
		void *value = (char *)shape + fields[i].offset;
		struct strings *list = value;

		if (strcmp(key, fields[i].key) != 0)
			continue;
		if (fields[i].is_list)
			APPEND(list->items, list->count, xstrdup(text));
		else
			*(uint64_t *)value = strtoull(text, NULL, 10);
		return 0;
	}
	return -EBADMSG;
}

static void shape_release(struct shape *shape)
{
	strings_release(&shape->binds);
	strings_release(&shape->tmpfs);
	strings_release(&shape->read_only);
}

static int differs(const struct jail_plan *plan, const char *option, const char *value)
{
	const char *name = plan->options.name;

	error_record(0,
		     "the jail '%s' was started without %s%s, and that cannot change while it is "
		     "mounted",
		     name, option, value);
	error_hint(
		"Run `unionjail stop %s`, and give the option to `unionjail start` or to this run.",
		name);
	return -EINVAL;
}

static char *rule_key(const struct path_rule *rule)
{
	return xformat("%d%s", rule->kind, rule->pattern);
}

static int check_rules(const struct jail_plan *plan)
{
	static const char *const wording[] = {
		[PATH_HIDE] = "--hide ", [PATH_SHOW] = "--show ",
		[PATH_READ] = "--read ", [PATH_ALLOW] = "--allow ",
		[PATH_SEAL] = "--hide ", [PATH_READ_ONLY] = "--read-only ",
	};
	const struct view *started = &plan->store->view;
	AUTO(pathmap_clear) struct pathmap in_force = { 0 };

	for (size_t i = 0; i < started->rule_count; i++) {
		AUTO_FREE char *key = rule_key(&started->rules[i]);

		pathmap_add(&in_force, key);
	}
	for (size_t i = 0; i < plan->rules.count; i++) {
		const struct path_rule *rule = &plan->rules.items[i];
		AUTO_FREE char *key = rule_key(rule);
		/* The user's rules come first. Of ours, only those that hide are a promise. */
		bool needed = i < plan->options.path_rule_count || rule->kind == PATH_HIDE;

		if (needed && !pathmap_get(&in_force, key))
			return differs(plan, wording[rule->kind], rule->pattern);
	}
	return 0;
}

static bool holds(const struct strings *list, const char *text)
{
	for (size_t i = 0; i < list->count; i++)
		if (strcmp(list->items[i], text) == 0)
			return true;
	return false;
}

/* A run may add mounts of its own, but only `start` could have made their mount points. */
static int check_mounts(const struct jail_plan *plan, const char *option,
			const struct strings *wanted, const struct strings *started)
{
	for (size_t i = 0; i < wanted->count; i++)
		if (!holds(started, wanted->items[i]) &&
		    !locate_exists(&plan->options.bases, wanted->items[i]))
			return differs(plan, option, wanted->items[i]);
	return 0;
}

static int check(const struct jail_plan *plan, const struct shape *shape)
{
	const struct options *options = &plan->options;

	if (options->learn_file)
		return refuse(
			-EINVAL,
			"--learn cannot see which files a started jail has cached: stop '%s' first",
			options->name);
	if (options->root && !shape->root)
		return differs(plan, "--root", "");
	if (options->listed_files_only && !shape->listed_files_only)
		return differs(plan, "--listed-files-only", "");
	if (options->own_files_only && !plan->store->view.own_files_only)
		return differs(plan, "--own-files-only", "");
	if (options->limits.upper_bytes && options->limits.upper_bytes != shape->size)
		return differs(plan, "this --size", "");
	return check_rules(plan)
		       ?: check_mounts(plan, "--bind ", &options->binds, &shape->binds)
		       ?: check_mounts(plan, "--tmpfs ", &options->tmpfs, &shape->tmpfs);
}

static void inherit(struct strings *list, const struct strings *started)
{
	for (size_t i = 0; i < started->count; i++)
		if (!holds(list, started->items[i]))
			APPEND(list->items, list->count, xstrdup(started->items[i]));
}

int shape_adopt(struct jail_plan *plan, uint64_t *upper_bytes)
{
	AUTO(shape_release) struct shape shape = { 0 };
	struct options *options = &plan->options;
	int rc = records_read(plan->store->dir_fd, SHAPE_FILE, read_field, &shape);

	if (rc < 0)
		return fail(rc, "cannot read how the jail '%s' was started", options->name);
	rc = check(plan, &shape);
	if (rc < 0)
		return rc;

	if (shape.root)
		jail_plan_as_root(plan);
	plan->view = plan->store->view;
	options->own_files_only = plan->view.own_files_only;
	options->limits.upper_bytes = shape.size;
	inherit(&options->binds, &shape.binds);
	inherit(&options->tmpfs, &shape.tmpfs);
	inherit(&options->read_only, &shape.read_only);
	*upper_bytes = shape.cap;
	return 0;
}
