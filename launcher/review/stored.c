#include "launcher/review/stored.h"

#include "common/alloc.h"
#include "common/error.h"
#include "common/scope.h"

static int find_files(struct stored *jail)
{
	const struct store *store = jail->store;
	int rc = started_query(store->dir_fd, &jail->server);

	jail->started = rc == 0;
	jail->files = (struct jail_files){
		.view = &store->view,
		.upper_fd = jail->started ? jail->server.upper_fd : store->upper_fd,
		.ledger_fd = jail->started ? jail->server.ledger_fd : store->ledger_fd,
	};
	return rc == -ESRCH ? 0 : rc;
}

int stored_open(struct stored *jail, const char *name, enum store_access access)
{
	return store_open(name, access, &jail->store) ?: find_files(jail);
}

int stored_create(struct stored *jail, const char *name, const struct view *view)
{
	return store_create(name, view, &jail->store) ?: find_files(jail);
}

int stored_create_like(struct stored *jail, const char *name, const struct view *view)
{
	int rc = stored_create(jail, name, view);

	for (unsigned number = 2; rc == -EEXIST; number++) {
		AUTO_FREE char *numbered = xformat("%s-%u", name, number);

		rc = stored_create(jail, numbered, view);
	}
	return rc;
}

int stored_reset(const struct stored *jail, char *const *paths, size_t count)
{
	AUTO(sides_release) struct sides *sides = NULL;

	if (count == 0)
		return 0;
	if (jail->started)
		return started_reset(jail->store->dir_fd, paths, count);

	AUTO_CLOSE int claim = store_claim(jail->store);
	int rc = claim < 0 ? claim : sides_open_writable(&jail->files, &sides);
	for (size_t i = 0; rc == 0 && i < count; i++) {
		rc = union_reset(sides->jail, paths[i]);
		if (rc < 0)
			error_record(-rc, "cannot reset %s in the jail", paths[i]);
	}
	return rc;
}

void stored_close(struct stored *jail)
{
	if (jail->started) {
		close_fd(&jail->server.upper_fd);
		close_fd(&jail->server.ledger_fd);
	}
	store_close(jail->store);
	*jail = (struct stored){ 0 };
}
