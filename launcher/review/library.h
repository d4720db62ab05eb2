/* Libraries that only one command needs are loaded by it, so that `run` does not pay for them. */
#pragma once

#include <stddef.h>

struct symbol {
	const char *name;
	void *pointer;
};

/*
 * From a list of functions, `#define FUNCTIONS(X, v) X(v, one) X(v, two)`, this defines a struct
 * `variable` with a typed pointer for each, and the table `variable_symbols` that fills it.
 */
#define LIBRARY_POINTER(variable, function) __typeof__(function) *(function);
#define LIBRARY_SYMBOL(variable, function) { #function, (void *)&(variable).function },
#define DEFINE_LIBRARY(variable, FUNCTIONS)                                                        \
	static struct {                                                                            \
		FUNCTIONS(LIBRARY_POINTER, variable)                                               \
	}(variable);                                                                               \
	static const struct symbol variable##_symbols[] = { FUNCTIONS(LIBRARY_SYMBOL,              \
								      variable){ NULL, NULL } }

/* The library stays loaded. `package` is what the error tells the user to install. */
int library_load(const char *file, const char *package, const struct symbol *symbols);
