#include "launcher/review/sides.h"

#include <fcntl.h>

#include "common/alloc.h"
#include "common/error.h"
#include "common/scope.h"
#include "common/tree.h"

static int open_layers(const struct view *view, struct sides **result)
{
	size_t count = view_layer_count(view);
	struct sides *sides = xalloc(sizeof(*sides));

	*result = sides;
	sides->view = view;
	sides->lower_fds = xrealloc(NULL, count, sizeof(int));
	while (count-- > 0) {
		const char *path = view_layer(view, count);
		int fd = SYS(open(path, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));

		if (fd < 0)
			return fail(fd, "cannot open the jail's base %s", path);
		sides->lower_fds[sides->lower_count++] = fd;
	}
	return 0;
}

static struct union_config base_config(const struct sides *sides)
{
	return (struct union_config){
		.lower_fds = sides->lower_fds,
		.lower_count = sides->lower_count,
		.upper_fd = -1,
		.ledger_fd = -1,
		.image_layers = sides->view->image_layers,
		.one_owner = sides->view->one_owner,
		.uid = geteuid(),
		.gid = getegid(),
		.closed_is_empty = true,
	};
}

static int open_unions(const struct jail_files *files, bool writable, struct sides **sides)
{
	int rc = open_layers(files->view, sides);
	struct union_config config = base_config(*sides);

	if (rc == 0)
		rc = union_open(&config, &(*sides)->base);
	config.upper_fd = files->upper_fd;
	config.ledger_fd = writable ? files->ledger_fd : -1;
	config.inspect = !writable;
	return rc ?: union_open(&config, &(*sides)->jail);
}

int sides_open(const struct jail_files *files, struct sides **result)
{
	int rc = open_unions(files, false, result);

	if (rc == 0 && (rc = ledger_load(files->ledger_fd, &(*result)->ledger)) < 0)
		return fail(rc, "cannot read the jail's ledger");
	return rc;
}

int sides_open_writable(const struct jail_files *files, struct sides **result)
{
	return open_unions(files, true, result);
}

void sides_close(struct sides *sides)
{
	if (!sides)
		return;

	struct unionfs *unions[] = { sides->jail, sides->base, sides->ruled };
	for (size_t i = 0; i < ARRAY_SIZE(unions); i++)
		if (unions[i])
			union_close(unions[i]);
	ledger_free(sides->ledger);
	for (size_t i = 0; i < sides->lower_count; i++)
		close_fd(&sides->lower_fds[i]);
	free(sides->lower_fds);
	free(sides);
}

const struct stamp *sides_stamp(const struct sides *sides, const char *base_path)
{
	const struct stamp *stamp = base_path ? ledger_find(sides->ledger, base_path) : NULL;

	return stamp && stamp->mode ? stamp : NULL;
}

int ledger_revise(int ledger_fd, const char *base_path, const struct stamp *stamp)
{
	return ledger_append(ledger_fd, base_path, stamp ?: &(struct stamp){ 0 });
}

bool sides_shown(struct sides *sides, const char *base_path)
{
	struct union_config config = base_config(sides);
	struct node *node;

	config.rules = sides->view->rules;
	config.rule_count = sides->view->rule_count;
	config.own_files_only = sides->view->own_files_only;
	if (!sides->ruled && union_open(&config, &sides->ruled) < 0)
		return false;
	return union_resolve(sides->ruled, base_path, &node, &(struct stat){ 0 }) == 0;
}

int sides_stat_host(const struct sides *sides, const char *base_path, struct stat *attributes)
{
	int rc = -ENOENT;

	for (size_t i = 0; i < sides->lower_count && rc < 0; i++) {
		AUTO_CLOSE int fd = open_beneath(sides->lower_fds[i], base_path, O_PATH);

		rc = fd < 0 ? fd : SYS(fstat(fd, attributes));
	}
	return rc;
}
