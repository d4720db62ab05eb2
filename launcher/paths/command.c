/*
 * The files that the command itself consists of. An argument counts only as an interpreter's
 * script: `cat secret` must not reveal what it names.
 */
#include <string.h>

#include "common/alloc.h"
#include "common/paths.h"
#include "common/scope.h"
#include "launcher/paths/defaults.h"
#include "launcher/paths/locate.h"

enum {
	/* The kernel's bounds on a "#!" line, and on interpreters that are scripts themselves. */
	SHEBANG_SIZE = 256,
	DEEPEST_NESTING = 5,
};

static const struct interpreter {
	/* Without a version, and each between spaces. */
	const char *names;
	/* Option letters that supply the program, so that no argument is a script. */
	const char *program_letters;
	/* Option letters whose value may be the next argument. */
	const char *value_letters;
} interpreters[] = {
	{ " sh bash dash ash ksh mksh zsh fish ", "cs", "oO" },
	{ " python pypy ", "cm", "WX" },
	{ " perl ", "eE", "I" },
	{ " ruby ", "e", "Ir" },
	{ " node nodejs ", "ep", "r" },
	{ " php ", "rR", "cd" },
	{ " lua luajit ", "e", "l" },
	{ " tclsh Rscript julia guile racket runghc java ", "e", "" },
};

static const struct interpreter *interpreter_named(const char *path)
{
	const char *name = basename(path);
	AUTO_FREE char *word = xformat(" %.*s ", (int)strcspn(name, "0123456789."), name);

	for (size_t i = 0; i < ARRAY_SIZE(interpreters); i++)
		if (strstr(interpreters[i].names, word))
			return &interpreters[i];
	return NULL;
}

static const char *script_among(const struct interpreter *interpreter, char *const *arguments)
{
	for (; *arguments; arguments++) {
		const char *word = *arguments;

		if (word[0] != '-')
			return word;
		if (strcmp(word, "--") == 0 || strcmp(word, "-jar") == 0)
			return arguments[1];
		if (!word[1] || strncmp(word, "--eval", 6) == 0 || strncmp(word, "--print", 7) == 0)
			return NULL;
		if (word[1] == '-')
			continue;

		/* Behind a letter that takes a value, the rest of the word is that value. */
		size_t valued = strcspn(word, interpreter->value_letters);
		if (strcspn(word, interpreter->program_letters) < valued)
			return NULL;
		if (word[valued] && !word[valued + 1] && arguments[1])
			arguments++;
	}
	return NULL;
}

static char *regular_file(const struct options *options, const char *path, mode_t needed_bits)
{
	AUTO_FREE char *whole = path[0] == '/' ? xstrdup(path) : path_join(options->chdir, path);
	struct stat attributes;

	if (locate_stat(&options->bases, whole, &attributes) < 0 || !S_ISREG(attributes.st_mode) ||
	    !(attributes.st_mode & needed_bits))
		return NULL;

	/* The directory is resolved, and the name left: a link there is part of the command. */
	char *slash = strrchr(whole, '/');
	*slash = '\0';
	AUTO_FREE char *directory = locate_real(&options->bases, whole);
	return path_join(directory, slash + 1);
}

const char *command_search_path(const struct options *options)
{
	for (size_t i = options->env.count; i-- > 0;)
		if (strncmp(options->env.items[i], "PATH=", 5) == 0)
			return options->env.items[i] + 5;
	return getenv("PATH") ?: DEFAULT_PATH;
}

static char *find_program(const struct options *options, const char *name)
{
	AUTO_FREE char *directories = xstrdup(command_search_path(options));

	if (strchr(name, '/'))
		return regular_file(options, name, ALLPERMS);
	for (char *rest = directories, *directory; (directory = strsep(&rest, ":"));) {
		AUTO_FREE char *candidate = path_join(directory[0] ? directory : ".", name);
		char *found = regular_file(options, candidate, S_IXUSR | S_IXGRP | S_IXOTH);

		if (found)
			return found;
	}
	return NULL;
}

static void show_own_part(const struct options *options, const char *directory, const char *name,
			  struct path_rules *rules)
{
	AUTO_FREE char *path = path_join(directory, name);
	AUTO_FREE char *real = locate_real(&options->bases, path);
	AUTO_FREE char *library = path_join(directory, "lib");

	/* But for lib64, no link counts: whoever made it could point us at the user's files. */
	if (strcmp(real, path) == 0 || strcmp(real, library) == 0)
		path_rules_add_literal(rules, PATH_READ, path);
}

/* A shim in ~/.pyenv/shims needs its manager's whole tree, and the project's choice of version. */
static void show_manager(const struct options *options, const char *root, struct path_rules *rules)
{
	static const char managers[] = " pyenv rbenv nodenv plenv jenv asdf mise ";
	static const char *const choices[] = { ".python-version", ".ruby-version", ".node-version",
					       ".tool-versions" };
	const char *name = path_name(root);
	AUTO_FREE char *word = xformat(" %s ", name + (name[0] == '.'));

	if (!strstr(managers, word))
		return;
	path_rules_add_literal(rules, PATH_READ, root);
	for (size_t i = 0; i < ARRAY_SIZE(choices); i++)
		show_own_part(options, options->chdir, choices[i], rules);
}

/* An interpreter in PREFIX/bin, as in a virtual environment, has its libraries beside that. */
static void show_installation(const struct options *options, const char *program,
			      struct path_rules *rules)
{
	static const char *const parts[] = { "lib", "lib64", "conf", "pyvenv.cfg" };
	AUTO_FREE char *directory = path_parent(program), *prefix = path_parent(directory);

	if (strcmp(path_name(directory), "shims") == 0)
		show_manager(options, prefix, rules);
	if (strcmp(path_name(directory), "bin") == 0)
		for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
			show_own_part(options, prefix, parts[i], rules);
}

/* Splits the "#!" line of `path` in `line`. False if it has none. */
static bool read_shebang(const struct options *options, const char *path, char line[SHEBANG_SIZE],
			 char *words[SHEBANG_SIZE / 2])
{
	AUTO_CLOSE int fd = locate_open_file(&options->bases, path);
	ssize_t length = fd < 0 ? fd : read(fd, line, SHEBANG_SIZE - 1);

	if (length < 2 || strncmp(line, "#!", 2) != 0)
		return false;
	line[length] = '\0';
	line[strcspn(line, "\n")] = '\0';

	char *state;
	for (char *from = line + 2; (*words++ = strtok_r(from, " \t", &state));)
		from = NULL;
	return true;
}

/* In "env A=b python3" the program is what follows. */
static char *const *behind_env(char *const *words)
{
	if (words[0] && strcmp(basename(words[0]), "env") == 0)
		do
			words++;
		while (words[0] && (words[0][0] == '-' || strchr(words[0], '=')));
	return words;
}

/*
 * At a `depth` above 0 the words are a "#!" line. That is the script's own word, so it is believed
 * only where it leads to a known interpreter: or else it could have any file shown.
 */
static void show_program(const struct options *options, char *const *words, int depth,
			 struct path_rules *rules)
{
	words = behind_env(words);

	AUTO_FREE char *program = words[0] ? find_program(options, words[0]) : NULL;
	AUTO_FREE char *real = program ? locate_real(&options->bases, program) : NULL;
	if (!program || depth > DEEPEST_NESTING || (depth > 0 && !interpreter_named(real)))
		return;
	path_rules_add_literal(rules, PATH_READ, program);

	const struct interpreter *interpreter = interpreter_named(program);
	if (interpreter) {
		const char *typed = depth == 0 ? script_among(interpreter, words + 1) : NULL;
		AUTO_FREE char *script = typed ? regular_file(options, typed, ALLPERMS) : NULL;

		if (script)
			path_rules_add_literal(rules, PATH_READ, script);
		show_installation(options, program, rules);
		show_installation(options, real, rules);
	}

	char line[SHEBANG_SIZE], *next[SHEBANG_SIZE / 2];
	if (read_shebang(options, program, line, next))
		show_program(options, next, depth + 1, rules);
}

void show_command(const struct options *options, struct path_rules *rules)
{
	if (options->command)
		show_program(options, options->command, 0, rules);
}
