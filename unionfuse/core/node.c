/* Keys are two numbers, which need less mixing than uthash's default gives. */
#define HASH_FUNCTION(key, length, result) ((result) = hash_key(key))

#include "unionfuse/core/node.h"

#include <dirent.h>
#include <utlist.h>

#include "common/alloc.h"
#include "unionfuse/core/listing.h"
#include "unionfuse/core/watchlist.h"
#include "unionfuse/hash.h"

enum {
	/* Any other kind is a directory's address. */
	KEY_IN_UPPER = 1,
	KEY_SHARED = 2,

	/* Names past these are caught by the short life that shared names have in a cache. */
	MAX_OTHER_NAMES = 256,
};

static unsigned hash_key(const struct key *key)
{
	return (unsigned)hash_mix(key->kind, key->value);
}

struct key key_in_upper(uint64_t upper_ino)
{
	return (struct key){ KEY_IN_UPPER, upper_ino };
}

struct key key_shared(uint64_t ino)
{
	return (struct key){ KEY_SHARED, ino };
}

struct key key_at(const struct node *dir, const char *name)
{
	return (struct key){ (uintptr_t)dir, hash_text(name) };
}

struct node *node_find(struct unionfs *fs, struct key key)
{
	struct node *node;

	HASH_FIND(hh, fs->nodes, &key, sizeof(key), node);
	return node;
}

void node_unhash(struct unionfs *fs, struct node *node)
{
	if (node->hashed)
		HASH_DELETE(hh, fs->nodes, node);
	node->hashed = false;
}

void node_rekey(struct unionfs *fs, struct node *node, struct key key)
{
	node_unhash(fs, node);
	node->key = key;
	node->hashed = true;
	HASH_ADD(hh, fs->nodes, key, sizeof(key), node);
}

static void attach(struct node *node, struct node *parent, const char *name)
{
	char *copy = xstrdup(name ? name : "");

	free(node->name);
	node->name = copy;
	node->detached = !name;
	node->parent = parent;
	if (parent) {
		parent->references++;
		DL_APPEND(parent->dir->children, node);
	}
}

struct node *node_new(struct unionfs *fs, struct key key, struct node *parent, const char *name,
		      mode_t mode)
{
	struct node *node = xalloc(sizeof(*node));

	node->references = 1;
	node->type = (uint8_t)IFTODT(mode);
	if (S_ISDIR(mode)) {
		node->dir = xalloc(sizeof(*node->dir));
		node->dir->node = node;
		node->dir->subdirectories = -1;
	}
	attach(node, parent, name);
	node_rekey(fs, node, key);
	return node;
}

bool node_is_at(const struct node *node, const struct node *dir, const char *name)
{
	return !node->detached && node->parent == dir && strcmp(node->name, name) == 0;
}

void node_add_name(struct node *node, const struct node *dir, const char *name)
{
	size_t count = 0, size = strlen(name) + 1;
	struct other_name *other;

	LL_FOREACH(node->others, other)
		if (++count == MAX_OTHER_NAMES || (other->dir == dir && !strcmp(other->name, name)))
			return;
	other = xalloc(sizeof(*other) + size);
	other->dir = dir;
	memcpy(other->name, name, size);
	LL_PREPEND(node->others, other);
}

void node_detach(struct unionfs *fs, struct node *node)
{
	node->detached = true;
	if (node->key.kind != KEY_IN_UPPER && node->key.kind != KEY_SHARED)
		node_unhash(fs, node);
}

static void destroy(struct unionfs *fs, struct node *node)
{
	struct other_name *other, *next;

	node_unhash(fs, node);
	if (node->parent)
		DL_DELETE(node->parent->dir->children, node);
	if (node->stage) {
		fs_unpin_later(handle_find(&node->handle));
		/* Whatever stays is removed when the layer is next opened. */
		(void)upper_discard(&fs->upper, node->stage, false);
	}
	handle_clear(&node->handle);
	if (node->dir) {
		watchlist_remove(fs, node->dir);
		listing_drop(&node->dir->listing);
		place_drop(&node->dir->place);
		free(node->record);
		free(node->dir);
	}
	LL_FOREACH_SAFE(node->others, other, next)
		free(other);
	free(node->name);
	free(node);
}

static void node_drop(struct unionfs *fs, struct node *node, uint64_t references)
{
	while (node->parent && (node->references -= references) == 0) {
		struct node *parent = node->parent;

		destroy(fs, node);
		node = parent;
		references = 1;
	}
}

void node_move(struct unionfs *fs, struct node *node, struct node *parent, const char *name)
{
	struct node *former = node->parent;

	DL_DELETE(former->dir->children, node);
	attach(node, parent, name);
	node_drop(fs, former, 1);
}

void nodes_free(struct unionfs *fs)
{
	for (struct node *node = take_pointer(&fs->root); node;) {
		struct node *parent = node->parent;

		if (node->dir && node->dir->children) {
			node = node->dir->children;
			continue;
		}
		destroy(fs, node);
		node = parent;
	}
}

struct held node_hold(struct unionfs *fs, struct node *node)
{
	node->references++;
	return (struct held){ fs, node };
}

void held_drop(struct held *held)
{
	if (held->node)
		node_drop(held->fs, take_pointer(&held->node), 1);
}

void union_forget(struct unionfs *fs, struct node *node, uint64_t references)
{
	LOCKED(fs);

	node_drop(fs, node, references);
}
