# shellcheck shell=bash disable=SC2154,SC2016
# Real programs give in a jail the results that they give natively.

# as_natively SCRIPT: each runs in a fresh directory of the same name.
as_natively() {
	mkdir place
	jailed=$(cd place && unionjail run --quiet bash -euo pipefail -c "$1")
	rmdir place
	mkdir place
	same "$jailed" "$(cd place && bash -euo pipefail -c "$1")"
	test -n "$jailed"
}

test_this_project_builds() {
	same "$(unionjail run --quiet sh -c 'make -s -j2 -C "$0" BUILD="$PWD" CFLAGS=-O0 &&
		./unionjail --version' "$PROJECT")" "$(unionjail --version)"
	same "$(ls -A)" ""
}

test_git_commits_and_collects_garbage() {
	as_natively '
		export GIT_{AUTHOR,COMMITTER}_{NAME=tester,EMAIL=tester@invalid,DATE=2020-01-01T00:00Z}
		git init -qb main
		for i in 1 2 3; do seq $((i * 500)) | split -l 50; git add -A; git commit -qm $i; done
		git gc -q --aggressive --prune=now; git fsck --strict
		git status --short; git log --format="%H %T"; git count-objects'
}

test_python_makes_and_uses_a_virtual_environment() {
	as_natively '
		python3 -m venv env
		env/bin/pip --disable-pip-version-check list
		env/bin/python -c "
import multiprocessing, sys
print(sys.prefix, multiprocessing.Pool(2).map(abs, [-1, -2]))"'
}

test_sqlite_serves_two_writers_in_wal_mode() {
	as_natively '
		sqlite3 db "pragma journal_mode=wal; create table t(n)"
		for writer in 1 2; do
			seq 100 | sed "s/.*/insert into t values(&);/" | sqlite3 -cmd ".timeout 60000" db &
		done
		wait
		sqlite3 db "select count(*), sum(n) from t; pragma integrity_check"'
}

test_a_client_reaches_a_server_on_loopback() {
	cat >talk.py <<-'END'
		import http.server, socket, threading, urllib.request
		server = http.server.HTTPServer(("127.0.0.1", 0), http.server.SimpleHTTPRequestHandler)
		server.RequestHandlerClass.log_message = lambda *arguments: None
		threading.Thread(target=server.serve_forever, daemon=True).start()
		print(urllib.request.urlopen(f"http://127.0.0.1:{server.server_port}/page").read())
		for address in "socket", "\0" + __file__:
		    listener, client = socket.socket(socket.AF_UNIX), socket.socket(socket.AF_UNIX)
		    listener.bind(address)
		    listener.listen()
		    client.connect(address)
		    client.send(b"hello")
		    print(listener.accept()[0].recv(9))
	END
	as_natively "echo text >page; python3 $PWD/talk.py"
}

test_gdb_stops_at_a_breakpoint() {
	echo 'int twice(int n) { return 2 * n; } int main(void) { return twice(21) != 42; }' >twice.c
	as_natively "gcc -g ../twice.c
		gdb -nx -batch -ex 'break twice' -ex run -ex 'print n' -ex finish ./a.out 2>&1 | grep '\\$'"
}

test_address_sanitizer_finds_an_overflow_and_a_leak() {
	cat >faulty.c <<-'END'
		#include <stdlib.h>
		int main(int argc, char **argv) {
			for (int i = 0; i < 9; i++) ((volatile char *)malloc(2))[argc] = 0;
		}
	END
	as_natively '
		unset ASAN_OPTIONS
		gcc -fsanitize=address ../faulty.c
		{ ./a.out || ./a.out overflow || true; } 2>&1 | grep -o "ERROR: [A-Za-z]*: [a-z -]*[wk]"'
	contains "$jailed" "memory leak"
	contains "$jailed" "heap-buffer-overflow"
}

test_programs_see_the_processors_and_can_open_terminals() {
	as_natively 'getconf _NPROCESSORS_CONF; lscpu -p=cpu,core; script -qec "test -t 0 && echo tty" /dev/null'
}

root_test_root_copies_and_edits_another_users_files_as_it_does_natively() {
	mkdir theirs
	echo a >theirs/f
	chmod 640 theirs/f
	chown -R "$ORDINARY_ID:$ORDINARY_ID" theirs
	local script='cp -a theirs copy && sed -i s/a/b/ theirs/f && stat -c "%n %u:%g %a" */f copy'
	exits 0 unionjail run --quiet sh -c "$script"
	same "$err" ""
	same "$out" "$(sh -c "$script")"
}
