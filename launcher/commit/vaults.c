#include "launcher/commit/vaults.h"

#include <fcntl.h>
#include <string.h>

#include "common/error.h"
#include "common/paths.h"
#include "common/scope.h"
#include "common/tree.h"
#include "launcher/commit/sidecars.h"
#include "launcher/review/copy.h"
#include "launcher/review/file.h"
#include "launcher/screen.h"

/* Beside the journal: a stowed copy that is not whole yet, or not needed any more. */
#define SCRAP "scrap"

/* What is staged must not inherit a group or an ACL from wherever the vault happens to be. */
static int make_bare_directory(int dir_fd, const char *name)
{
	int rc = dir_fd < 0 ? dir_fd : SYS(mkdirat(dir_fd, name, 0700));

	if (rc == 0)
		rc = file_apply_xattrs(&(struct file){ .fd = -1 }, dir_fd, name);

	AUTO_CLOSE int fd = rc < 0 ? rc : open_beneath(dir_fd, name, O_RDONLY | O_DIRECTORY);
	rc = fd < 0 ? fd : SYS(fchmod(fd, 0700));
	return rc < 0 ? rc : take_fd(&fd);
}

static int host_directory(struct transaction *transaction, const struct vault *vault)
{
	return host_parent(&transaction->host, vault->path, &(const char *){ NULL });
}

int vaults_create(struct transaction *transaction)
{
	for (size_t i = 0; i < transaction->journal.vault_count; i++) {
		struct vault *vault = &transaction->journal.vaults[i];
		int dir = vault->on_host ? host_directory(transaction, vault) : transaction->dir_fd;

		vault->fd = make_bare_directory(dir, path_name(vault->path));
		if (vault->fd < 0)
			return fail(vault->fd, "cannot make a directory to stage the files in");
	}
	return 0;
}

static bool is_stowed(const struct transaction *transaction, const struct vault *vault)
{
	return faccessat(transaction->dir_fd, path_name(vault->path), F_OK, 0) == 0;
}

int vaults_open(struct transaction *transaction)
{
	for (size_t i = 0; i < transaction->journal.vault_count; i++) {
		struct vault *vault = &transaction->journal.vaults[i];
		int dir = is_stowed(transaction, vault) ? transaction->dir_fd
							: host_directory(transaction, vault);

		close_fd(&vault->fd);
		vault->fd =
			dir < 0 ? dir
				: open_beneath(dir, path_name(vault->path), O_RDONLY | O_DIRECTORY);
		if (vault->fd < 0)
			return fail(vault->fd, "cannot open the commit's files in %s", vault->path);
	}
	return 0;
}

int vaults_sync(const struct transaction *transaction)
{
	for (size_t i = 0; i < transaction->journal.vault_count; i++) {
		int rc = SYS(syncfs(transaction->journal.vaults[i].fd));

		if (rc < 0)
			return fail(rc, "cannot write the files to disk");
	}
	return 0;
}

static int remove_from_host(struct transaction *transaction, const struct vault *vault)
{
	int dir = host_directory(transaction, vault);

	return dir == -ENOENT ? 0 : dir < 0 ? dir : remove_tree(dir, path_name(vault->path));
}

/* A whole copy on disk in a new directory, whose descriptor is the result. */
static int copy_vault(const struct vault *vault, int dir_fd, const char *name,
		      int (*complete)(int vault, int copy))
{
	int rc = dir_fd < 0 ? dir_fd : remove_tree(dir_fd, name);
	AUTO_CLOSE int copy = rc < 0 ? rc : make_bare_directory(dir_fd, name);

	rc = copy < 0 ? copy : copy_tree(vault->fd, copy) ?: complete(vault->fd, copy) ?: SYS(syncfs(copy));
	if (rc < 0 && copy >= 0)
		remove_tree(dir_fd, name);
	return rc < 0 ? rc : take_fd(&copy);
}

static int stow(struct transaction *transaction, const struct vault *vault)
{
	int dir = transaction->dir_fd;

	if (!is_stowed(transaction, vault)) {
		AUTO_CLOSE int copy = copy_vault(vault, dir, SCRAP, sidecars_write);
		int rc = copy < 0 ? copy : SYS(renameat(dir, SCRAP, dir, path_name(vault->path)));

		if (rc < 0 || (rc = SYS(fsync(dir))) < 0)
			return rc;
	}
	return remove_from_host(transaction, vault);
}

void vaults_stow(struct transaction *transaction)
{
	for (size_t i = 0; i < transaction->journal.vault_count; i++) {
		const struct vault *vault = &transaction->journal.vaults[i];
		int rc = vault->on_host ? stow(transaction, vault) : 0;

		if (rc < 0)
			say("what the commit replaced stays in %s, for undo: %s", vault->path,
			    strerror(-rc));
	}
}

static int fetch(struct transaction *transaction, const struct vault *vault)
{
	const char *name = path_name(vault->path);
	int dir = transaction->dir_fd;
	AUTO_CLOSE int copy =
		copy_vault(vault, host_directory(transaction, vault), name, sidecars_apply);
	int rc = copy < 0 ? copy : remove_tree(dir, SCRAP);

	if (rc == 0)
		rc = SYS(renameat(dir, name, dir, SCRAP)) ?: SYS(fsync(dir));
	return rc < 0 ? rc : remove_tree(dir, SCRAP);
}

int vaults_fetch(struct transaction *transaction)
{
	for (size_t i = 0; i < transaction->journal.vault_count; i++) {
		const struct vault *vault = &transaction->journal.vaults[i];
		int rc = vault->on_host && is_stowed(transaction, vault) ? fetch(transaction, vault)
									 : 0;

		if (rc < 0)
			return fail(rc, "cannot copy the old files back to %s", vault->path);
	}
	return vaults_open(transaction);
}

int vaults_remove(struct transaction *transaction)
{
	for (size_t i = 0; i < transaction->journal.vault_count; i++) {
		const struct vault *vault = &transaction->journal.vaults[i];
		int rc = remove_tree(transaction->dir_fd, path_name(vault->path));

		if (rc == 0 && vault->on_host)
			rc = remove_from_host(transaction, vault);
		if (rc < 0)
			return fail(rc, "cannot remove %s", vault->path);
	}
	return 0;
}
