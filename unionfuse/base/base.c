#include "unionfuse/base/base.h"

#include <dirent.h>
#include <string.h>

#include "common/alloc.h"
#include "common/error.h"
#include "common/io.h"

static int read_rule_link(void *context, const char *path, char **target)
{
	const struct base *base = context;
	int rc = -ENOENT;

	for (size_t i = 0; i < base->count && (rc == -ENOENT || rc == -ENOTDIR); i++)
		rc = read_link_at(base->fds[i], path + 1, target);
	return rc == 0 || rc == -EINVAL ? rc : -ENOENT;
}

int base_open(const struct union_config *config, struct base *base)
{
	if (config->lower_count == 0 || config->lower_count > UINT8_MAX)
		return refuse(-EINVAL, "a union takes from 1 to %d lower layers", UINT8_MAX);

	base->count = config->lower_count;
	base->fds = xrealloc(NULL, base->count, sizeof(int));
	memcpy(base->fds, config->lower_fds, base->count * sizeof(int));
	base->find_flags = config->image_layers ? FIND_IMAGE_MARKS : 0;
	base->closed_is_empty = config->closed_is_empty;
	base->patterns = matcher_compile(config->rules, config->rule_count, read_rule_link, base);

	struct match match = match_root(base->patterns, config->own_files_only);
	int rc = layers_root(base->fds, base->count, &match, base->find_flags, &base->root);
	if (rc < 0)
		return fail(rc, "cannot read a lower layer");

	base->hidden = (struct aliases){ PATH_HIDE, base->root, base->find_flags,
					 .lock = PTHREAD_MUTEX_INITIALIZER };
	base->read_only = (struct aliases){ PATH_READ_ONLY, base->root, base->find_flags,
					    .lock = PTHREAD_MUTEX_INITIALIZER };
	return 0;
}

void base_close(struct base *base)
{
	free(base->hidden.inos);
	free(base->read_only.inos);
	place_drop(&base->root);
	matcher_free(base->patterns);
	free(base->fds);
}

int base_find(struct base *base, struct place *dir, const char *name, unsigned flags,
	      struct base_file *file)
{
	AUTO(match_release) struct match match = match_step(&dir->match, name);
	const struct verdict verdict = match.verdict;

	file->verdict = verdict;
	if (verdict.sealed)
		return -ENOENT;

	int rc = layers_find(dir, name, &match, base->find_flags | flags, file);
	if (rc < 0) {
		bool closed = rc == -EACCES && base->closed_is_empty;

		return closed || !verdict_shows(verdict, true) ? -ENOENT : rc;
	}
	if (verdict_shows(verdict, file->place) &&
	    (verdict.named || !aliases_include(&base->hidden, dir, file)))
		return 0;
	place_drop(&file->place);
	return BASE_HIDDEN;
}

int base_walk(struct base *base, const char *path, struct place **result)
{
	AUTO_FREE char *copy = xstrdup(path);
	AUTO_PLACE struct place *at = place_hold(base->root);
	char *rest = copy, *name;

	while (at && (name = strsep(&rest, "/"))) {
		struct base_file file = { 0 };

		if (!name[0])
			continue;

		int rc = strcmp(name, "..") == 0 ? -EIO : base_find(base, at, name, 0, &file);
		if (rc < 0 && rc != -ENOENT)
			return rc;
		place_drop(&at);
		at = file.place;
	}
	*result = take_pointer(&at);
	return 0;
}

struct filter {
	const struct place *dir;
	layer_visitor *visit;
	void *context;
};

static int filter_entry(void *context, const struct layer_entry *entry)
{
	const struct filter *filter = context;
	AUTO(match_release) struct match match = match_step(&filter->dir->match, entry->name);

	if (!entry->whiteout && !verdict_shows(match.verdict, entry->type == DT_DIR))
		return 0;
	return filter->visit(filter->context, entry);
}

int base_scan(struct base *base, struct place *dir, layer_visitor *visit, void *context)
{
	int rc = layers_scan(dir, base->find_flags, filter_entry,
			     &(struct filter){ dir, visit, context });

	return rc == -EACCES && base->closed_is_empty ? 0 : rc;
}
