#include "launcher/commit/objections.h"

#include "common/error.h"
#include "common/scope.h"
#include "launcher/commands.h"
#include "launcher/screen.h"

enum {
	/* On a terminal. A log gets them all. */
	MAX_LISTED = 20
};

static bool is_cut_short(const struct objections *objections)
{
	return objections->total > MAX_LISTED && isatty(STDERR_FILENO);
}

void object(struct objections *objections, enum objection kind, const char *path, const char *why)
{
	if (kind == OBJECTION_CONFLICT && objections->force)
		return;
	objections->counts[kind]++;
	objections->total++;
	if (!is_cut_short(objections))
		say("%s %s: %s", kind == OBJECTION_DENIED ? "cannot change" : "conflict:", path,
		    why);
}

int objections_conclude(const struct objections *objections, const char *command)
{
	size_t conflicts = objections->total - objections->counts[OBJECTION_DENIED];

	if (objections->total == 0)
		return 0;
	if (is_cut_short(objections))
		say("and %s more", count_of(objections->total - MAX_LISTED, NULL).text);
	if (conflicts == 0) {
		error_record(0, "no permission for this %s, so nothing was changed", command);
		error_hint("Name the paths that you may write, or use `unionjail export`.");
		return -EACCES;
	}
	say("%s, so nothing was changed", count_of(conflicts, "conflict").text);
	if (objections->counts[OBJECTION_CONFLICT] == objections->total)
		fprintf(stderr, "  `%s --force` goes ahead, and keeps what it replaces.\n",
			command);
	return STATUS_PARTIAL;
}

int conflict_status(int rc)
{
	if (rc != -ESTALE)
		return rc;
	say("conflict: %s", error_message());
	return STATUS_PARTIAL;
}
