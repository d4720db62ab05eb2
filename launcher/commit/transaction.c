#include "launcher/commit/transaction.h"

#include <fcntl.h>
#include <sys/file.h>

#include "common/alloc.h"
#include "common/error.h"
#include "common/paths.h"
#include "common/scope.h"
#include "common/tree.h"

/* In the state directory: an empty file for each jail with a transaction under way. */
#define FLAGS ".pending"

int check_committable(const struct view *view)
{
	if (view_layer_count(view) == 1 && !view->image_layers)
		return 0;
	error_record(0, "cannot commit to a base that is made of layers");
	error_hint("`unionjail export` writes a named jail's changes as one more layer.");
	return -ENOTSUP;
}

int transaction_open(struct transaction *transaction, const struct stored *jail)
{
	const char *base = view_layer(jail->files.view, 0);
	int rc = check_committable(jail->files.view);

	if (rc < 0)
		return rc;
	transaction->jail = jail;
	rc = SYS(open(base, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
	transaction->host = host_at(rc);
	return rc < 0 ? fail(rc, "cannot open the jail's base %s", base) : 0;
}

static int open_directory(struct transaction *transaction, const char *directory)
{
	const struct store *store = transaction->jail->store;
	int fd = open_beneath(store->dir_fd, directory, O_RDONLY | O_DIRECTORY);

	transaction->dir_fd = fd;
	return fd < 0 ? fail(fd, "cannot open %s/%s", store->path, directory) : 0;
}

int transaction_load(struct transaction *transaction, const char *directory)
{
	return open_directory(transaction, directory)
		       ?: journal_read(transaction->dir_fd, &transaction->journal);
}

static char *flag_path(const struct store *store)
{
	AUTO_FREE char *home = path_parent(store->path);

	return xformat("%s/" FLAGS "/%s", home, store->name);
}

static int raise_flag(struct transaction *transaction)
{
	AUTO_FREE char *path = flag_path(transaction->jail->store), *dir = path_parent(path);
	int rc = make_private_path(dir);

	if (rc == 0)
		rc = transaction->flag_fd = SYS(open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600));
	return rc < 0 ? rc : SYS(flock(transaction->flag_fd, LOCK_EX));
}

int transaction_begin(struct transaction *transaction)
{
	const struct store *store = transaction->jail->store;
	bool loaded = transaction->dir_fd >= 0;
	int rc = raise_flag(transaction);

	if (rc == 0)
		rc = SYS(loaded ? renameat(store->dir_fd, STORE_UNDO, store->dir_fd, STORE_PENDING)
				: mkdirat(store->dir_fd, STORE_PENDING, 0700));
	if (rc == 0)
		rc = SYS(fsync(store->dir_fd));
	if (rc < 0)
		error_record(-rc, "cannot begin a journal in %s", store->path);
	else if (!loaded)
		rc = open_directory(transaction, STORE_PENDING)
			     ?: journal_write(transaction->dir_fd, &transaction->journal);
	if (rc < 0 && !loaded)
		transaction_end(transaction);
	return rc;
}

int transaction_end(struct transaction *transaction)
{
	const struct store *store = transaction->jail->store;
	AUTO_FREE char *flag = flag_path(store);
	int rc = remove_tree(store->dir_fd, STORE_PENDING) ?: remove_tree(AT_FDCWD, flag);

	return rc < 0 ? fail(rc, "cannot remove %s/" STORE_PENDING, store->path) : 0;
}

void transaction_close(struct transaction *transaction)
{
	journal_release(&transaction->journal);
	host_release(&transaction->host);
	close_fd(&transaction->host.root_fd);
	close_fd(&transaction->dir_fd);
	close_fd(&transaction->flag_fd);
}

struct flags {
	int dir_fd;
	void (*visit)(const char *name);
};

static int examine_flag(void *context, const struct dirent64 *entry)
{
	const struct flags *flags = context;
	AUTO_FREE char *jail = path_join("..", entry->d_name);
	AUTO_CLOSE int fd = open_beneath(flags->dir_fd, entry->d_name, O_RDWR);

	if (fd < 0 || flock(fd, LOCK_EX | LOCK_NB) < 0)
		return 0;
	close_fd(&fd);
	if (faccessat(flags->dir_fd, jail, F_OK, 0) == 0)
		flags->visit(entry->d_name);
	else
		unlinkat(flags->dir_fd, entry->d_name, 0);
	return 0;
}

void transaction_each_abandoned(void (*visit)(const char *name))
{
	AUTO_FREE char *home = store_home();
	AUTO_FREE char *path = home ? path_join(home, FLAGS) : NULL;
	AUTO_CLOSE int dir_fd = path ? open(path, O_PATH | O_DIRECTORY | O_CLOEXEC) : -1;

	if (dir_fd >= 0)
		scan_directory(dir_fd, examine_flag, &(struct flags){ dir_fd, visit });
	error_clear();
}
