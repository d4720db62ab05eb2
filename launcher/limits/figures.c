#include "launcher/limits/figures.h"

#include <string.h>

#include "common/io.h"
#include "common/scope.h"
#include "common/units.h"

uint64_t figure_in(const char *text, const char *key)
{
	size_t length = strlen(key);

	while (strncmp(text, key, length) != 0) {
		text = strchr(text, '\n');
		if (!text++)
			return 0;
	}
	return strtoull(text + length, NULL, 10);
}

int read_figure(int dir_fd, const char *path, const char *key, uint64_t *figure)
{
	AUTO_FREE char *text = NULL;
	ssize_t length = read_file_at(dir_fd, path, 64 * KIB, &text);

	if (length < 0)
		return (int)length;
	*figure = figure_in(text, key);
	return 0;
}
