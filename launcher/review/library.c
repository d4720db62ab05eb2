#include "launcher/review/library.h"

#include <dlfcn.h>
#include <errno.h>
#include <string.h>

#include "common/error.h"

int library_load(const char *file, const char *package, const struct symbol *symbols)
{
	void *library = dlopen(file, RTLD_LAZY | RTLD_LOCAL), *address = library;

	for (; address && symbols->name; symbols++) {
		address = dlsym(library, symbols->name);
		memcpy(symbols->pointer, &address, sizeof(address));
	}
	if (address)
		return 0;
	error_record(0, "cannot load %s", dlerror());
	error_hint("Install your system's %s package.", package);
	return -ELIBACC;
}
