#include "launcher/view.h"

#include <string.h>

#include "common/alloc.h"
#include "common/error.h"
#include "common/scope.h"
#include "launcher/records.h"

#define VIEW_FILE "jail"
#define FORMAT "1"

static const char *const rule_keys[] = {
	[PATH_HIDE] = "hide",	[PATH_SHOW] = "show", [PATH_READ] = "read",
	[PATH_ALLOW] = "allow", [PATH_SEAL] = "seal", [PATH_READ_ONLY] = "read-only",
};

static const struct {
	const char *name;
	size_t offset;
} flags[] = {
	{ "image-layers", offsetof(struct view, image_layers) },
	{ "own-files-only", offsetof(struct view, own_files_only) },
	{ "one-owner", offsetof(struct view, one_owner) },
};

struct reading {
	struct view *view;
	bool versioned;
};

static int read_format(struct reading *reading, const char *key, const char *value)
{
	if (strcmp(key, "format") != 0)
		return -EBADMSG;
	if (strcmp(value, FORMAT) != 0) {
		error_record(0, "it has format %s, and this unionjail reads format " FORMAT, value);
		error_hint("Use the version of unionjail that made it.");
		return -EPROTO;
	}
	reading->versioned = true;
	return 0;
}

static int read_record(void *context, const char *key, const char *value)
{
	struct reading *reading = context;
	struct view *view = reading->view;

	if (!reading->versioned)
		return read_format(reading, key, value);
	if (strcmp(key, "base") == 0) {
		APPEND(view->bases, view->base_count, xstrdup(value));
		return 0;
	}
	for (size_t i = 0; i < ARRAY_SIZE(flags); i++) {
		if (strcmp(key, "flag") == 0 && strcmp(value, flags[i].name) == 0) {
			*((bool *)view + flags[i].offset) = true;
			return 0;
		}
	}
	for (enum path_rule_kind kind = 0; kind < ARRAY_SIZE(rule_keys); kind++) {
		if (strcmp(key, rule_keys[kind]) == 0) {
			APPEND(view->rules, view->rule_count,
			       (struct path_rule){ kind, xstrdup(value) });
			return 0;
		}
	}
	return -EBADMSG;
}

int view_read(int jail_fd, struct view *view)
{
	struct reading reading = { .view = view };
	int rc = records_read(jail_fd, VIEW_FILE, read_record, &reading);

	if (rc == -EBADMSG || rc == -ENOENT || (rc == 0 && !reading.versioned))
		return refuse(-EBADMSG, "its file '" VIEW_FILE "' is missing or damaged");
	return rc < 0 && rc != -EPROTO ? fail(rc, "cannot read its file '" VIEW_FILE "'") : rc;
}

static void write_records(FILE *out, const void *context)
{
	const struct view *view = context;

	record_write(out, "format", FORMAT);
	for (size_t i = 0; i < view->base_count; i++)
		record_write(out, "base", view->bases[i]);
	for (size_t i = 0; i < ARRAY_SIZE(flags); i++)
		if (*((const bool *)view + flags[i].offset))
			record_write(out, "flag", flags[i].name);
	for (size_t i = 0; i < view->rule_count; i++)
		record_write(out, rule_keys[view->rules[i].kind], view->rules[i].pattern);
}

int view_write(int jail_fd, const struct view *view)
{
	int rc = records_replace(jail_fd, VIEW_FILE, write_records, view);

	return rc < 0 ? fail(rc, "cannot write the jail's description") : 0;
}

void view_release(struct view *view)
{
	for (size_t i = 0; i < view->base_count; i++)
		free(view->bases[i]);
	for (size_t i = 0; i < view->rule_count; i++)
		free_pointer(&view->rules[i].pattern);
	free(view->bases);
	free(view->rules);
	*view = (struct view){ 0 };
}

size_t view_layer_count(const struct view *view)
{
	return view->base_count ? view->base_count : 1;
}

const char *view_layer(const struct view *view, size_t index)
{
	return view->base_count ? view->bases[index] : "/";
}
