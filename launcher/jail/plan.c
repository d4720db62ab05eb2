#include "launcher/jail/plan.h"

#include <stdlib.h>

#include "common/alloc.h"
#include "common/error.h"
#include "launcher/recover.h"

static struct view view_of(const struct jail_plan *plan)
{
	return (struct view){ .bases = plan->options.bases.items,
			      .base_count = plan->options.bases.count,
			      .image_layers = plan->options.image_layers,
			      .own_files_only = plan->options.own_files_only,
			      .one_owner = !plan->identity.shifted,
			      .rules = plan->rules.items,
			      .rule_count = plan->rules.count };
}

static int open_store(struct jail_plan *plan)
{
	struct options *options = &plan->options;
	struct view wanted = view_of(plan);
	int rc = store_open_or_create(options->name, &wanted, &plan->store);

	if (rc < 0 || options->bases.count > 0)
		return rc;

	const struct view *stored = &plan->store->view;
	for (size_t i = 0; i < stored->base_count; i++)
		APPEND(options->bases.items, options->bases.count, xstrdup(stored->bases[i]));
	options->image_layers = stored->image_layers;
	return 0;
}

void jail_plan_as_root(struct jail_plan *plan)
{
	plan->options.root = true;
	plan->identity.uid = 0;
	plan->identity.gid = 0;
}

int jail_plan_make(enum options_for command, int argc, char **argv, struct jail_plan *plan)
{
	*plan = (struct jail_plan){ .command = command };

	int rc = options_parse(command, argc, argv, &plan->options);
	if (rc == 0)
		rc = identity_choose(&plan->identity);
	if (rc != 0)
		return rc;
	if (plan->options.root)
		jail_plan_as_root(plan);

	recover_commits();
	plan->state_dir = store_home();
	error_clear();
	if (plan->options.name)
		rc = open_store(plan);
	if (rc == 0)
		rc = options_resolve(&plan->options);
	if (rc < 0)
		return rc;
	path_rules_build(&plan->options, plan->state_dir, &plan->rules);
	plan->view = view_of(plan);
	return 0;
}

void jail_plan_release(struct jail_plan *plan)
{
	path_rules_release(&plan->rules);
	store_close(plan->store);
	free(plan->state_dir);
	options_release(&plan->options);
}

bool jail_plan_borrows_resolver(const struct jail_plan *plan)
{
	/* `start` cannot know which of its runs will want the host's network. */
	return (plan->options.host_network || plan->command == OPTIONS_FOR_START) &&
	       plan->options.bases.count > 0;
}
