# `make install`, `make uninstall` and `make deb`.
#
# `mount -t fuse.unionfuse` needs no helper of ours: mount.fuse3 runs the `unionfuse` that it finds
# in /usr/local/bin or /usr/bin.

PREFIX ?= /usr/local
# Debian's zsh reads the first only below /usr/local.
ZSH_COMPLETIONS ?= share/zsh/site-functions

# SOURCE:DESTINATION, below PREFIX.
into = $(foreach file,$(2),$(file):$(1)/$(notdir $(file)))
INSTALLED_PROGRAMS = $(call into,bin,$(PROGRAMS))
INSTALLED_DATA = $(call into,share/man/man1,$(wildcard man/*.1)) \
	completion/unionjail.bash:share/bash-completion/completions/unionjail \
	$(call into,$(ZSH_COMPLETIONS),completion/_unionjail) \
	$(call into,share/unionjail,packaging/apparmor-profile) \
	$(call into,share/unionjail/policies,$(wildcard policies/*)) \
	$(call into,share/doc/unionjail,README.md CHANGELOG.md LICENSE) \
	$(call into,share/doc/unionjail/docs,$(wildcard docs/*.*))
OWN_DIRECTORIES := share/unionjail/policies share/unionjail share/doc/unionjail/docs \
	share/doc/unionjail

source_of = $(firstword $(subst :, ,$(1)))
destination_of = '$(DESTDIR)$(PREFIX)/$(lastword $(subst :, ,$(1)))'

define install_file
install -D -m $(1) $(call source_of,$(2)) $(call destination_of,$(2))

endef

.PHONY: install uninstall deb

install: $(PROGRAMS)
	$(foreach file,$(INSTALLED_PROGRAMS),$(call install_file,755,$(file)))
	$(foreach file,$(INSTALLED_DATA),$(call install_file,644,$(file)))

uninstall:
	rm -f $(foreach file,$(INSTALLED_PROGRAMS) $(INSTALLED_DATA),$(call destination_of,$(file)))
	for directory in $(foreach name,$(OWN_DIRECTORIES),$(call destination_of,$(name))); do \
		[ ! -d "$$directory" ] || rmdir --ignore-fail-on-non-empty "$$directory"; \
	done

deb:
	@scripts/need build deb
	rm -rf $(BUILD)/deb
	@$(MAKE) --no-print-directory $(PARALLEL) install PREFIX=/usr DESTDIR=$(BUILD)/deb/root \
		ZSH_COMPLETIONS=share/zsh/vendor-completions
	packaging/make-deb $(BUILD)/deb $(BUILD)
