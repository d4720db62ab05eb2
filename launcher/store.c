#include "launcher/store.h"

#include <fcntl.h>
#include <pwd.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "common/alloc.h"
#include "common/error.h"
#include "common/paths.h"
#include "common/scope.h"
#include "common/tree.h"

/* Where a jail is while it is being made or removed, so that either looks like one step. */
#define WORKSHOP ".workshop"

enum {
	MAX_NAME = 64,
	/* The processes of a run that was killed take a moment to let go of its locks. */
	LOCK_TRIES = 50,
	LOCK_PAUSE_US = 10000,
};

static const char *absolute_variable(const char *name)
{
	const char *value = getenv(name);

	return value && value[0] == '/' ? value : NULL;
}

char *store_home(void)
{
	const char *own = getenv("UNIONJAIL_HOME"), *state = absolute_variable("XDG_STATE_HOME");
	const char *home = absolute_variable("HOME");

	if (own && own[0])
		return path_real(own);
	if (!state && !home) {
		const struct passwd *user = getpwuid(geteuid());

		if (!user || user->pw_dir[0] != '/') {
			error_record(0, "there is no home directory to store jails in");
			error_hint("Set UNIONJAIL_HOME to a directory of your own.");
			return NULL;
		}
		home = user->pw_dir;
	}

	AUTO_FREE char *path =
		state ? path_join(state, "unionjail") : path_join(home, ".local/state/unionjail");
	return path_real(path);
}

static bool is_name(const char *name)
{
	size_t length = strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
				     "0123456789_.+@-");

	return length > 0 && length <= MAX_NAME && !name[length] && !strchr(".-", name[0]);
}

static int check_name(const char *name)
{
	if (is_name(name))
		return 0;
	error_record(0, "'%s' cannot name a jail", name);
	error_hint("Use up to %d letters, digits and _.+@- characters, with no . or - first.",
		   MAX_NAME);
	return -EINVAL;
}

static int take_lock(int dir_fd, const char *name, int kind)
{
	AUTO_CLOSE int fd = open_beneath(dir_fd, name, O_RDWR | O_CREAT);
	int rc = fd < 0 ? fd : SYS(flock(fd, kind | LOCK_NB));

	for (int i = 0; rc == -EWOULDBLOCK && i < LOCK_TRIES; i++) {
		usleep(LOCK_PAUSE_US);
		rc = SYS(flock(fd, kind | LOCK_NB));
	}
	return rc == -EWOULDBLOCK ? -EBUSY : rc < 0 ? rc : take_fd(&fd);
}

static int open_directory(struct store *store)
{
	struct stat attributes;

	store->dir_fd = SYS(open(store->path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
	if (store->dir_fd == -ENOENT) {
		error_record(0, "there is no jail named '%s'", store->name);
		error_hint("`unionjail list` shows the stored jails.");
		return -ENOENT;
	}

	int rc = store->dir_fd < 0 ? store->dir_fd : SYS(fstat(store->dir_fd, &attributes));
	if (rc < 0)
		return fail(rc, "cannot open %s", store->path);
	if (attributes.st_uid != geteuid())
		return refuse(-EACCES, "the jail in %s belongs to another user", store->path);
	return 0;
}

static int lock_jail(struct store *store, enum store_access access)
{
	bool shared = access == STORE_SHARED;

	store->lock_fd = take_lock(store->dir_fd, "lock", shared ? LOCK_SH : LOCK_EX);
	if (store->lock_fd == -EBUSY)
		return refuse(-EBUSY, "it is in use by %s",
			      shared ? "a commit, undo, reset or rm" : "a run or another command");
	if (store->lock_fd < 0)
		return fail(store->lock_fd, "cannot lock it");
	if (shared && faccessat(store->dir_fd, STORE_PENDING, F_OK, 0) == 0)
		return refuse(-EUCLEAN, "a commit or an undo in it is unfinished");
	return 0;
}

static int open_parts(struct store *store, enum store_access access)
{
	/* First, so that a directory that is no jail gets no lock file, and is never removed. */
	int rc = view_read(store->dir_fd, &store->view);
	if (access == STORE_DISPOSAL && faccessat(store->dir_fd, "upper", F_OK, 0) == 0 &&
	    faccessat(store->dir_fd, "lock", F_OK, 0) == 0)
		rc = 0;
	if (rc == 0)
		rc = lock_jail(store, access);
	if (rc < 0)
		return rc;

	store->upper_fd = open_beneath(store->dir_fd, "upper", O_RDONLY | O_DIRECTORY);
	if (store->upper_fd < 0)
		return fail(store->upper_fd, "cannot open its upper layer");
	store->ledger_fd = open_beneath(store->dir_fd, "ledger", O_RDWR | O_APPEND | O_CREAT);
	return store->ledger_fd < 0 ? fail(store->ledger_fd, "cannot open its ledger") : 0;
}

int store_open(const char *name, enum store_access access, struct store **result)
{
	int rc = check_name(name);
	if (rc < 0)
		return rc;

	AUTO_FREE char *home = store_home();
	if (!home)
		return -EINVAL;

	AUTO(store_release) struct store *store = xalloc(sizeof(*store));
	*store = (struct store){ .name = xstrdup(name), .path = path_join(home, name) };
	store->dir_fd = store->upper_fd = store->ledger_fd = store->lock_fd = -1;
	rc = open_directory(store);
	if (rc < 0)
		return rc;
	rc = open_parts(store, access);
	if (rc < 0) {
		error_prefix("cannot use the jail '%s'", name);
		return rc == -ENOENT ? -EBADMSG : rc;
	}
	*result = take_pointer(&store);
	return 0;
}

static int sweep_entry(void *dir_fd, const struct dirent64 *entry)
{
	return remove_tree(*(int *)dir_fd, entry->d_name);
}

/* Each user holds it shared. Whoever finds it unused clears what a killed command left there. */
static int enter_workshop(const char *home)
{
	AUTO_FREE char *path = path_join(home, WORKSHOP);
	int rc = make_private_path(path);
	if (rc < 0)
		return rc;

	AUTO_CLOSE int fd = SYS(open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
	if (fd < 0)
		return fd;
	if (flock(fd, LOCK_EX | LOCK_NB) == 0)
		scan_directory(fd, sweep_entry, &fd);
	rc = SYS(flock(fd, LOCK_SH));
	return rc < 0 ? rc : take_fd(&fd);
}

static int furnish(int workshop, const char *draft, const struct view *view)
{
	int rc = SYS(mkdirat(workshop, draft, 0700));
	AUTO_CLOSE int dir = rc < 0 ? rc : open_beneath(workshop, draft, O_PATH | O_DIRECTORY);

	rc = dir < 0 ? dir : SYS(mkdirat(dir, "upper", 0700));
	return rc < 0 ? rc : view_write(dir, view);
}

static int make_jail(const char *name, const struct view *view)
{
	AUTO_FREE char *home = store_home();
	if (!home)
		return -EINVAL;

	AUTO_FREE char *draft = random_name(""), *path = path_join(home, name);
	AUTO_CLOSE int workshop = enter_workshop(home);
	int rc = workshop < 0 ? workshop : furnish(workshop, draft, view);
	if (rc == 0)
		rc = SYS(renameat(workshop, draft, AT_FDCWD, path));
	if (rc == 0)
		return 0;
	remove_tree(workshop, draft);
	if (rc == -ENOTEMPTY || rc == -EEXIST)
		return refuse(-EEXIST, "a jail named '%s' exists already", name);
	error_record(-rc, "cannot make a jail in %s", home);
	error_hint("UNIONJAIL_HOME chooses another directory.");
	return rc;
}

int store_create(const char *name, const struct view *view, struct store **result)
{
	int rc = check_name(name);

	if (rc == 0)
		rc = make_jail(name, view);
	return rc < 0 ? rc : store_open(name, STORE_EXCLUSIVE, result);
}

static bool same_base(const struct view *a, const struct view *b)
{
	if (view_layer_count(a) != view_layer_count(b) || a->image_layers != b->image_layers)
		return false;
	for (size_t i = 0; i < view_layer_count(a); i++)
		if (strcmp(view_layer(a, i), view_layer(b, i)) != 0)
			return false;
	return true;
}

int store_open_or_create(const char *name, const struct view *wanted, struct store **result)
{
	AUTO(store_release) struct store *store = NULL;
	int rc = store_open(name, STORE_SHARED, &store);

	if (rc == -ENOENT) {
		rc = make_jail(name, wanted);
		if (rc == 0 || rc == -EEXIST)
			rc = store_open(name, STORE_SHARED, &store);
	}
	if (rc != 0)
		return rc;
	error_clear();

	const struct view *own = &store->view;
	if (wanted->base_count > 0 && !same_base(own, wanted)) {
		error_record(0, "the jail '%s' was made on another base: %s%s", name,
			     view_layer(own, 0), own->base_count > 1 ? " and layers above it" : "");
		error_hint("Leave --base out to go on with that one, or choose another name.");
		return -EINVAL;
	}
	*result = take_pointer(&store);
	return 0;
}

int store_claim(const struct store *store)
{
	int fd = take_lock(store->dir_fd, "claim", LOCK_EX);

	if (fd == -EBUSY)
		return refuse(fd, "the jail '%s' is in use by another run", store->name);
	return fd < 0 ? fail(fd, "cannot lock the jail '%s'", store->name) : fd;
}

int store_set_rules(struct store *store, const struct path_rule *rules, size_t rule_count,
		    bool own_files_only)
{
	struct view *view = &store->view;
	struct view old = { .rules = view->rules, .rule_count = view->rule_count };
	bool same = old.rule_count == rule_count && view->own_files_only == own_files_only;

	view->rules = xrealloc(NULL, rule_count, sizeof(*rules));
	view->rule_count = rule_count;
	view->own_files_only = own_files_only;
	for (size_t i = 0; i < rule_count; i++) {
		view->rules[i] = (struct path_rule){ rules[i].kind, xstrdup(rules[i].pattern) };
		same = same && old.rules[i].kind == rules[i].kind &&
		       strcmp(old.rules[i].pattern, rules[i].pattern) == 0;
	}
	view_release(&old);
	return same ? 0 : view_write(store->dir_fd, view);
}

int store_remove(struct store *store)
{
	AUTO_FREE char *home = path_parent(store->path), *wreck = random_name("");
	AUTO_CLOSE int workshop = enter_workshop(home);
	int rc = workshop < 0 ? workshop : SYS(renameat(AT_FDCWD, store->path, workshop, wreck));

	if (rc == 0)
		rc = remove_tree(workshop, wreck);
	else if (rc == -ENOSPC || rc == -EDQUOT)
		rc = remove_tree(store->dir_fd, "upper") ?: remove_tree(AT_FDCWD, store->path);
	return rc < 0 ? fail(rc, "cannot remove the jail '%s'", store->name) : 0;
}

static int may_be_jail(const struct dirent *entry)
{
	return is_name(entry->d_name) && (entry->d_type == DT_DIR || entry->d_type == DT_UNKNOWN);
}

int store_each(int (*visit)(void *context, const char *name), void *context)
{
	AUTO_FREE char *home = store_home();
	AUTO_FREE struct dirent **entries = NULL;
	if (!home)
		return -EINVAL;

	int count = SYS(scandir(home, &entries, may_be_jail, alphasort)), rc = 0;
	if (count < 0)
		return count == -ENOENT ? 0 : fail(count, "cannot list %s", home);
	for (int i = 0; i < count; i++) {
		if (rc == 0)
			rc = visit(context, entries[i]->d_name);
		free(entries[i]);
	}
	return rc;
}

void store_close(struct store *store)
{
	if (!store)
		return;
	close_fd(&store->dir_fd);
	close_fd(&store->upper_fd);
	close_fd(&store->ledger_fd);
	close_fd(&store->lock_fd);
	view_release(&store->view);
	free(store->name);
	free(store->path);
	free(store);
}
