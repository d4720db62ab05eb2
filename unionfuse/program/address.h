/* Where a directory is, both by path and within its filesystem, which a bind mount cannot disguise.
 */
#pragma once

struct address {
	/* Absolute, and through no link. */
	char *path;
	/* The filesystem's device, and then the path from its root. */
	char *on_device;
};

/* `role` names the directory in the error that this records. */
int address_of(const char *path, const char *role, struct address *address);
void address_release(struct address *address);

/* The path from `outer` down to `inner`: empty if they are one, NULL if `inner` lies elsewhere. */
const char *address_within(const struct address *inner, const struct address *outer);
