# shellcheck shell=bash disable=SC2016,SC2154
# The closing summary and --report.

# reported EXPRESSION: its value in Python, with the report in `r`.
reported() {
	python3 -c 'import json, sys; r = json.load(open("r")); print(eval(sys.argv[1]))' "$1"
}

test_the_summary_is_silent_when_there_is_nothing_to_say() {
	echo old | tee file >~/.bash_history
	exits 0 unionjail run sh -c 'cat file; touch gone; rm gone'
	same "$err" ''
	exits 3 unionjail run bash -c 'history -r ~/.bash_his""tory; exit 3'
	same "$err" ''
	exits 0 unionjail run --quiet rm file
	same "$err" ''
}

test_the_summary_tells_what_was_added_changed_and_deleted() {
	touch changed deleted
	exits 0 unionjail run sh -c 'echo x >changed; echo y >added; rm deleted'
	same "$out" ''
	contains "$err" '1 added, 1 modified, 1 deleted'
	contains "$err" "$PWD/deleted"
	exits 0 unionjail run sh -c 'mkdir many; cd many; seq 500 | xargs touch'
	contains "$err" '501 added'
	(($(wc -l <<<"$err") < 15))
}

test_the_hint_for_a_hidden_path_works_as_typed() {
	local name=$'it\'s [a] \e[2J*' hint
	echo marker | tee "$name" ~/.bash_history >~/.netrc
	exits 1 unionjail run --hide 'it*' cat "$name" ~/.netrc ~/.bash_history ~/.npmrc
	hint=$(grep -- '^  --allow' <<<"$err")
	lacks "$hint" $'\e'
	lacks "$hint" .npmrc
	eval "set -- ${hint//$'\n'/}"
	exits 0 unionjail run --hide 'it*' "$@" cat "$name" ~/.netrc ~/.bash_history
	same "$err" ''
}

test_the_hint_leads_with_what_the_user_will_miss() {
	mkdir -p ~/tools{1..9}/bin
	echo 'cat data' >script
	touch data
	PATH=$(printf '%s:' ~/tools?/bin)$PATH
	exits 1 unionjail run --own-files-only sh script
	contains "$err" $'add:\n'"  --allow $PWD/data"
	exits 0 unionjail run --own-files-only --read data sh script
	same "$err" ''
}

test_each_run_of_a_started_jail_has_its_own_hints() {
	echo marker >~/.netrc
	unionjail start warm
	trap 'unionjail stop warm' EXIT
	for _ in 1 2; do
		exits 1 unionjail run --name warm cat ~/.netrc
		contains "$err" "--allow $HOME/.netrc"
		exits 0 unionjail run --name warm true
		same "$err" ''
	done
}

test_the_summary_names_the_option_for_a_full_layer() {
	exits 1 unionjail run --size 1M --report r dd if=/dev/zero of=big bs=64k count=64
	contains "$err" 'full at 1 MiB; --size'
	same "$(reported 'r["verdict"]')" disk-full
}

# In a network namespace of the test's own, with its listener on a second loopback address.
try_own_listener() {
	ip link set lo up
	ip address add 10.0.0.1/32 dev lo
	python3 - <<-'END'
		import socket, subprocess
		listener = socket.create_server(("10.0.0.1", 0))
		connect = "echo >/dev/tcp/%s/%d" % listener.getsockname()
		for net in "host", "none":
		    done = subprocess.run(["setpriv", "--ambient-caps=-all", "--inh-caps=-all", "unionjail",
		                           "run", "--net", net, "bash", "-c", connect], capture_output=True)
		    print(net, done.returncode, b"--net host" in done.stderr)
	END
}

test_the_summary_names_the_option_for_the_blocked_network() {
	local isolate=(unshare --net)
	[[ $WHO == root ]] || isolate+=(--map-current-user --keep-caps)
	export -f try_own_listener
	same "$("${isolate[@]}" bash -ec try_own_listener)" $'host 0 False\nnone 1 True'
}

test_the_report_gives_the_verdict_and_the_figures() {
	touch old
	exits 0 unionjail run --report r sh -c 'rm old; echo >a; echo >b; sleep 0.1'
	same "$(reported '[r[k] for k in ("verdict", "exit_code", "signal", "refused")]')" \
		"['ok', 0, None, {}]"
	same "$(reported 'r["changes"]')" "{'added': 2, 'modified': 0, 'deleted': 1, 'renamed': 0}"
	same "$(reported 'r["wall_seconds"] >= 0.1 and r["cpu_seconds"] > 0 < r["peak_memory_bytes"]')" \
		True

	local ending='r["verdict"], r["exit_code"], r["signal"]'
	exits 3 unionjail run --report r sh -c 'exit 3'
	same "$(reported "$ending")" "('exit', 3, None)"
	exits 143 unionjail run --report r sh -c 'kill $$'
	same "$(reported "$ending")" "('signal', None, 15)"
	exits 124 unionjail run --report r --timeout 100ms sleep 20
	same "$(reported 'r["verdict"]')" timeout
	contains "$err" 'ended by --timeout'
	exits nonzero unionjail run --report r --kill mkdir mkdir x
	same "$(reported 'r["verdict"], r["killed_at"][:5]')" "('rule', 'mkdir')"
	exits 1 unionjail run --report r --deny mkdir mkdir x y
	same "$(reported 'list(r["refused"].values())')" '[2]'
}

test_odd_names_reach_neither_the_summary_nor_the_report_raw() {
	local name=$'x\e[2J\r\n\xff\xe2\x80\xae'
	cp /bin/true "$name"
	touch "hidden$name"
	exits 0 unionjail run --watch --report r --hide 'hidden*' \
		sh -c '"./$0"; test -e "hidden$0"; touch "new$0"' "$name"
	exits 1 env LC_ALL=C grep '[^ -~]' r - <<<"$err"
	contains "$(reported 'r["hidden_paths"][0]')" 'hiddenx\x1b[2J\r\n\xff\xe2\x80\xae'
}

test_a_report_on_a_redirected_stream_overwrites_nothing() {
	unionjail run --report /dev/stdout echo first >both
	[[ $(cat both) == $'first\n{"verdict": "ok"'* ]]
}

test_the_program_cannot_write_its_own_report() {
	unionjail run --bind . --report r sh -c 'seq 1000 >r'
	same "$(reported 'r["verdict"]')" ok
	exits 125 unionjail run --bind . --report r sh -c 'rm r; echo forged >r'
	contains "$err" 'replaced during the run'
}
