#include "launcher/commit/ownership.h"

#include <unistd.h>

#include "launcher/screen.h"

static bool is_our_group(gid_t gid)
{
	return gid == getegid() || group_member(gid);
}

/* On a directory, setgid only passes the group on. It may stay where the host has it anyway. */
static mode_t decide_mode(const struct change *change, const struct stat *original,
			  const struct stat *parent)
{
	mode_t mode = change->now.st_mode == change->was.st_mode && original->st_mode
			      ? original->st_mode
			      : change->now.st_mode;
	mode_t inherited = (S_ISDIR(original->st_mode) ? original : parent)->st_mode & S_ISGID;
	mode_t dropped = mode & (S_ISUID | S_ISGID) & ~(S_ISDIR(mode) ? inherited : 0);

	if (dropped)
		say("leaving out the %s bit of %s", dropped & S_ISUID ? "setuid" : "setgid",
		    change->path);
	return mode & ~dropped;
}

bool decide_ownership(struct order *order, const struct view *view, const struct stat *original,
		      const struct stat *parent)
{
	const struct change *change = order->change;
	bool succeeds = (original->st_mode & S_IFMT) == (change->now.st_mode & S_IFMT);
	bool keeps =
		succeeds && (view->one_owner || is_roots_by_default(&change->was, &change->now));
	const struct stat *owner = keeps ? original : &change->now;

	order->mode = decide_mode(change, original, parent);
	order->uid = owner->st_uid;
	order->gid = owner->st_gid;
	if (!view->one_owner || (keeps && order->uid == geteuid() && is_our_group(order->gid)))
		return true;
	order->uid = geteuid();
	order->gid = (parent->st_mode & S_ISGID) && is_our_group(parent->st_gid) ? parent->st_gid
										 : getegid();
	return !keeps;
}
