#include "unionfuse/program/arguments.h"

#include <string.h>
#include <strings.h>

#include "common/alloc.h"
#include "common/error.h"
#include "common/scope.h"
#include "common/units.h"
#include "common/version.h"

static const char usage[] =
	"Usage: unionfuse [-f] -o lowerdir=A[:B...][,upperdir=U,workdir=W] MOUNTPOINT\n"
	"       unionfuse [-f] -o dirs=U[=rw]:A=ro[:B=ro...] MOUNTPOINT\n"
	"       unionfuse [-f] -o lowerdir=A,tmpfs=SIZE MOUNTPOINT\n"
	"\n"
	"Mount a copy-on-write union. The leftmost layer wins. Changes go to the upper\n"
	"directory or to a tmpfs; with neither, the mount is read-only.\n"
	"\n"
	"  -f                stay in the foreground\n"
	"  -o image_layers   obey whiteouts and opaque marks in the lower layers\n"
	"  -o one_owner      show every file as yours; the default where one id is mapped\n"
	"  -o OPTION         any option of libfuse, such as allow_other\n";

enum key {
	KEY_LOWERDIR,
	KEY_UPPERDIR,
	KEY_WORKDIR,
	KEY_DIRS,
	KEY_TMPFS,
	KEY_IMAGE_LAYERS,
	KEY_ONE_OWNER,
	KEY_FOREGROUND,
	KEY_HELP,
	KEY_VERSION,
};

static const struct fuse_opt options[] = {
	FUSE_OPT_KEY("lowerdir=", KEY_LOWERDIR),
	FUSE_OPT_KEY("upperdir=", KEY_UPPERDIR),
	FUSE_OPT_KEY("workdir=", KEY_WORKDIR),
	FUSE_OPT_KEY("dirs=", KEY_DIRS),
	FUSE_OPT_KEY("tmpfs=", KEY_TMPFS),
	FUSE_OPT_KEY("image_layers", KEY_IMAGE_LAYERS),
	FUSE_OPT_KEY("one_owner", KEY_ONE_OWNER),
	FUSE_OPT_KEY("-f", KEY_FOREGROUND),
	FUSE_OPT_KEY("-h", KEY_HELP),
	FUSE_OPT_KEY("--help", KEY_HELP),
	FUSE_OPT_KEY("-V", KEY_VERSION),
	FUSE_OPT_KEY("--version", KEY_VERSION),
	FUSE_OPT_END,
};

struct parser {
	struct arguments *arguments;
	unsigned words;
	int rc;
};

/* The next of a list of directories. A backslash keeps a colon in a name. */
static char *next_directory(const char **list)
{
	char *name = xstrdup(*list), *out = name;
	const char *at = *list;

	for (; *at && *at != ':'; at++) {
		if (at[0] == '\\' && at[1] == ':')
			at++;
		*out++ = *at;
	}
	*out = '\0';
	*list = *at ? at + 1 : NULL;
	return name;
}

static int set_once(char **field, const char *what, const char *value)
{
	if (*field)
		return refuse(-EINVAL, "more than one %s is given", what);
	*field = xstrdup(value);
	return 0;
}

static bool cut_suffix(char *name, const char *suffix)
{
	char *equals = strrchr(name, '=');
	bool found = equals && strcasecmp(equals, suffix) == 0;

	if (found)
		*equals = '\0';
	return found;
}

static int add_layers(struct arguments *arguments, const char *list, bool branches)
{
	if (arguments->lowers)
		return refuse(-EINVAL, "the layers are given twice; use one lowerdir= or dirs=");
	arguments->branches = branches;
	for (bool first = true; list; first = false) {
		AUTO_FREE char *name = next_directory(&list);
		bool writable =
			branches && !cut_suffix(name, "=ro") && (cut_suffix(name, "=rw") || first);

		if (!name[0])
			return refuse(-EINVAL, "the list of layers has an empty name");
		if (writable && !first)
			return refuse(-EINVAL, "only the first branch can be writable, not %s",
				      name);
		if (!writable)
			APPEND(arguments->lowers, arguments->lower_count, take_pointer(&name));
		else if (set_once(&arguments->upper, "upper directory", name) < 0)
			return -EINVAL;
	}
	return 0;
}

/* mount(8) passes a source before the mount point, which means nothing to a union. */
static int add_word(struct parser *parser, const char *word)
{
	if (++parser->words > 2)
		return refuse(-EINVAL, "unexpected argument '%s'", word);
	free(parser->arguments->mountpoint);
	parser->arguments->mountpoint = xstrdup(word);
	return 0;
}

static int apply(struct parser *parser, enum key key, const char *value)
{
	struct arguments *arguments = parser->arguments;

	switch (key) {
	case KEY_LOWERDIR:
	case KEY_DIRS:
		return add_layers(arguments, value, key == KEY_DIRS);
	case KEY_UPPERDIR:
		return set_once(&arguments->upper, "upper directory", value);
	case KEY_WORKDIR:
		return set_once(&arguments->work, "work directory", value);
	case KEY_TMPFS:
		return parse_size(value, &arguments->tmpfs_bytes);
	case KEY_IMAGE_LAYERS:
		arguments->image_layers = true;
		return 0;
	case KEY_ONE_OWNER:
		arguments->one_owner = true;
		return 0;
	case KEY_FOREGROUND:
		arguments->foreground = true;
		return 0;
	case KEY_HELP:
	case KEY_VERSION:
		fputs(key == KEY_HELP ? usage : "unionfuse " UNIONJAIL_VERSION "\n", stdout);
		return 1;
	}
	return -EINVAL;
}

/* Returns 1 to leave the argument to libfuse, 0 to take it, and -1 to stop. */
static int take_argument(void *context, const char *argument, int key, struct fuse_args *unused)
{
	struct parser *parser = context;
	const char *equals = strchr(argument, '=');

	(void)unused;
	if (key == FUSE_OPT_KEY_OPT)
		return 1;
	parser->rc = key == FUSE_OPT_KEY_NONOPT
			     ? add_word(parser, argument)
			     : apply(parser, (enum key)key, equals ? equals + 1 : "");
	return parser->rc ? -1 : 0;
}

static int check(const struct arguments *arguments)
{
	if (arguments->lower_count == 0)
		return refuse(-EINVAL, "no lower layer is given");
	if (!arguments->mountpoint)
		return refuse(-EINVAL, "no mount point is given");
	if (arguments->upper && arguments->tmpfs_bytes)
		return refuse(-EINVAL, "the upper layer can be a directory or a tmpfs, not both");
	if (arguments->work && !arguments->upper)
		return refuse(-EINVAL, "workdir= is given without upperdir=");
	return 0;
}

int mount_arguments_parse(int argc, char **argv, struct arguments *arguments)
{
	struct parser parser = { .arguments = arguments };

	*arguments = (struct arguments){ .libfuse = FUSE_ARGS_INIT(argc, argv) };
	if (fuse_opt_parse(&arguments->libfuse, &parser, options, take_argument) < 0 && !parser.rc)
		parser.rc = refuse(-EINVAL, "cannot read the command line");

	int rc = parser.rc ? parser.rc : check(arguments);
	if (rc < 0)
		error_hint("`unionfuse --help` shows the three ways to call it.");
	return rc;
}

void mount_arguments_release(struct arguments *arguments)
{
	for (size_t i = 0; i < arguments->lower_count; i++)
		free(arguments->lowers[i]);
	free(arguments->lowers);
	free(arguments->upper);
	free(arguments->work);
	free(arguments->mountpoint);
	fuse_opt_free_args(&arguments->libfuse);
}
