# shellcheck shell=bash disable=SC2016,SC2154
# --own-files-only.

make_other_files() {
	mkdir sub
	echo marker | tee other sub/other ~/letter >../elsewhere
}

# What the two programs below print when nothing is kept from them, and when all is.
readonly FREE='own=mine read=4 listed=1 changed=1' CONFINED='own=mine read=0 listed=0 changed=0'

test_a_python_script_has_its_own_files_and_no_others() {
	make_other_files
	cat >script.py <<-'END'
		import os, tempfile
		def works(action, *arguments):
		    try:
		        action(*arguments)
		        return 1
		    except OSError:
		        return 0
		os.mkdir("made")
		with open("made/own", "w") as file:
		    file.write("mine")
		own = open("made/own").read()
		os.remove("made/own")
		os.rmdir("made")
		tempfile.TemporaryFile().close()
		home = os.environ["HOME"]
		others = ["other", "sub/other", home + "/letter", "../elsewhere"]
		listed = {"other", "sub", "letter"} & set(os.listdir(".") + os.listdir(home))
		print(f"own={own} read={sum(works(open, path) for path in others)}",
		      f"listed={min(len(listed), 1)} changed={works(os.remove, 'script.py')}")
	END
	same "$(unionjail run -q python3 script.py)" "$FREE"
	same "$(unionjail run -q --own-files-only python3 script.py)" "$CONFINED"
	same "$(unionjail run -q --own-files-only env A=b python3 -B -W ignore script.py)" "$CONFINED"
	sed -i '1i #!/usr/bin/env python3' script.py
	chmod +x script.py
	same "$(unionjail run -q --own-files-only ./script.py)" "$CONFINED"
}

test_a_compiled_program_has_its_own_files_and_no_others() {
	make_other_files
	cp "$(command -v own-files)" program
	local others=(other sub/other ~/letter ../elsewhere)
	same "$(unionjail run -q ./program "${others[@]}")" "$FREE"
	same "$(unionjail run -q --own-files-only ./program "${others[@]}")" "$CONFINED"
}

test_nothing_from_the_base_can_be_changed() {
	echo 'eval "$1"' >script
	local change
	for change in 'echo >>script' 'chmod 600 script' 'mv script moved' 'rm script' \
		'touch new; mv new script' 'ln script l && echo >>l' 'rm /usr/bin/env' \
		'echo >>/etc/passwd' 'mv /usr/share /usr/moved'; do
		unionjail run -q sh script "$change"
		exits nonzero unionjail run --own-files-only sh script "$change"
	done
}

test_only_an_interpreters_script_is_shown() {
	echo marker >secret
	exits 1 unionjail run --own-files-only cat secret
	contains "$err" "--allow $PWD/secret"
	exits 1 unionjail run --own-files-only sh -c 'cat "$0"' secret
	exits 1 unionjail run --own-files-only python3 -c 'import sys; open(sys.argv[1])' secret
	echo 'cat "$1"' >script
	exits 1 unionjail run --own-files-only sh script secret

	printf '#!/bin/sh secret\n' >by-argument
	printf '#!/usr/bin/env -S sh -c "cat secret" ./secret\n' >by-env
	chmod +x by-argument by-env
	exits nonzero unionjail run --own-files-only ./by-argument
	lacks "$err" marker
	exits nonzero unionjail run --own-files-only ./by-env
	lacks "$out" marker
}

test_a_script_cannot_bring_an_interpreter_that_points_at_other_files() {
	mkdir -p ~/private fake/bin
	echo marker >~/private/secret
	ln -s /bin/sh fake/bin/sh
	ln -s ~/private fake/lib
	printf '#!%s\necho ran; cat ~/private/secret\n' "$PWD/fake/bin/sh" >script
	chmod +x script
	exits 1 unionjail run --own-files-only ./script
	same "$out" ran
}

test_allow_read_and_show_open_what_they_name() {
	make_other_files
	local jail=(unionjail run -q --own-files-only)
	same "$("${jail[@]}" --allow sub sh -c 'echo more >>sub/other; cat sub/other')" $'marker\nmore'
	same "$("${jail[@]}" --read sub cat sub/other)" marker
	exits 1 "${jail[@]}" --read sub rm sub/other
	same "$("${jail[@]}" --show sub find .)" $'.\n./sub'
}

test_hide_reaches_the_systems_files_too() {
	unionjail run --own-files-only test -e /etc/passwd -a -e /usr/include
	exits 1 unionjail run --own-files-only --hide /etc test -e /etc/passwd
	exits 1 unionjail run --own-files-only --hide /usr/include test -e /usr/include
	exits 1 unionjail run --own-files-only --hide "$(realpath /sbin)" test -e /sbin/ldconfig
}

test_a_compiler_and_a_virtual_environment_work() {
	echo 'int main(void) { return 7; }' >main.c
	exits 7 unionjail run --own-files-only --read main.c sh -c 'cc main.c && ./a.out'

	python3 -m venv --without-pip ~/venv
	echo 'word = "installed"' >"$(echo ~/venv/lib/*/site-packages)/package.py"
	echo 'import package; print(package.word)' >script.py
	same "$(PATH=~/venv/bin:$PATH unionjail run -q --own-files-only python3 script.py)" installed
}

test_an_interpreter_behind_a_version_managers_shim_works() {
	mkdir -p ~/.pyenv/{shims,versions/own}
	echo own >.python-version
	ln -s "$(command -v python3)" ~/.pyenv/versions/own/python3
	printf '#!/bin/sh\nexec ~/.pyenv/versions/$(cat .python-version)/python3 "$@"\n' \
		>~/.pyenv/shims/python3
	chmod +x ~/.pyenv/shims/python3
	echo 'print("ran")' >script.py
	same "$(PATH=~/.pyenv/shims:$PATH unionjail run -q --own-files-only python3 script.py)" ran
}
