#include "launcher/review/moves.h"

#include "common/alloc.h"
#include "common/paths.h"

void moves_add(struct moves *moves, char *from, char *to)
{
	pathmap_put(&moves->sources, from, from);
	pathmap_put(&moves->targets, from, to);
}

char *moves_apply(const struct moves *moves, const char *path)
{
	const char *from = pathmap_above(&moves->sources, path);

	if (!from)
		return xstrdup(path);

	const char *to = pathmap_get(&moves->targets, from), *rest = path_below(path, from);
	return *rest ? path_join(to, rest) : xstrdup(to);
}

void moves_release(struct moves *moves)
{
	pathmap_clear(&moves->sources);
	pathmap_clear(&moves->targets);
}
