# shellcheck shell=bash disable=SC2016,SC2154
# What `make install` and `make deb` deliver works without the checkout.

# With the programs that are under test, which the case's copy of the project holds.
make_prebuilt() {
	make -s -C "$PROJECT" -o build/unionjail -o build/unionfuse "$@"
}

# main_job_works BIN
main_job_works() (
	PATH=$1:/usr/bin:/bin
	cd "$(mktemp -d -p "$T")" || exit
	echo base >f
	touch g
	same "$(unionjail run sh -c 'echo x >f; rm g; cat f; ls')" $'x\nf'
	same "$(cat f g)" base
	unionjail run --name kept sh -c 'echo x >f'
	contains "$(unionjail diff kept)" +x
	unionjail export kept -o layer.tar
	unionjail rm kept
)

user_test_a_fresh_clone_installs_and_packages_working_programs() {
	git init -q --bare origin.git
	in_origin=(git --git-dir origin.git --work-tree "$PROJECT" -c user.name=t -c user.email=t@t)
	"${in_origin[@]}" add -A
	"${in_origin[@]}" commit -qm all
	git clone -q "file://$PWD/origin.git" clone
	make -s -C clone -j2 CFLAGS=-O0 install PREFIX="$HOME/.local"
	make -s -C clone deb
	mv clone/build/unionjail_*.deb package.deb
	rm -rf clone origin.git
	main_job_works "$HOME/.local/bin"
	contains "$(man -M "$HOME/.local/share/man" unionjail)" --memory

	depends=$(dpkg-deb --field package.deb Depends)
	for package in libfuse3 libseccomp libarchive libgit2 fuse3; do
		contains "$depends" " $package"
	done
	dpkg-checkbuilddeps -I -d "$depends" -c "" <(printf 'Source: none\n')

	mkdir -p root/var/lib/dpkg root/etc/apparmor.d/abi
	touch root/etc/apparmor.d/abi/4.0
	dpkg=(dpkg --root "$PWD/root" --log /dev/null --force-{not-root,depends,script-chrootless})
	"${dpkg[@]}" --install package.deb
	main_job_works "$PWD/root/usr/bin"
	cmp root/etc/apparmor.d/unionjail "$PROJECT/packaging/apparmor-profile"
	"${dpkg[@]}" --purge unionjail
	same "$(find root -name '*union*')" ""
}

test_uninstall_removes_all_that_install_put_below_destdir() {
	make_prebuilt install DESTDIR="$PWD/a stage" PREFIX=/opt/uj
	for file in bin/union{jail,fuse} share/man/man1/union{jail,fuse}.1 \
		share/bash-completion/completions/unionjail share/zsh/site-functions/_unionjail; do
		test -s "a stage/opt/uj/$file"
	done
	same "$(find "a stage/opt/uj/share/unionjail/policies" -type f | wc -l)" 3
	make_prebuilt uninstall DESTDIR="$PWD/a stage" PREFIX=/opt/uj
	same "$(find "a stage" ! -type d -o -name '*union*')" ""
}

root_test_mount_finds_the_installed_unionfuse() {
	# Seen only in the case's own mount namespace.
	mount -t tmpfs -o mode=755 local /usr/local
	make_prebuilt install
	mkdir lower merged
	echo base >lower/f
	env -i /bin/mount -t fuse.unionfuse -o "lowerdir=$PWD/lower,tmpfs=1M" union merged
	echo more >>merged/f
	same "$(cat merged/f lower/f)" $'base\nmore\nbase'
	umount merged
}

test_the_programs_are_hardened() {
	for program in "$PROJECT"/build/union{jail,fuse}; do
		headers=$(readelf -Wdl --dyn-syms "$program")
		contains "$headers" "NOW PIE"
		contains "$headers" GNU_RELRO
		contains "$headers" __stack_chk_fail
		lacks "$(grep GNU_STACK <<<"$headers")" RWE
	done
}
