# shellcheck shell=bash disable=SC2154
# The benchmark runs, and notices a wrong result. No figure is held against anything.

bench() {
	make -s -C "$PROJECT" BUILD="$T/tools" CFLAGS=-O0 SANITIZE= bench-tools
	PYTHONPATH=$PROJECT python3 -B -m bench --build "$T/tools" --scratch "$T/work" --output out \
		--size 0.01 --repeats 1 --as "$WHO" "$@"
}

# outcomes: a line for each result, with its problem or its number of samples.
outcomes() {
	python3 -c '
import json
for r in json.load(open("out/results.json"))["results"]:
    print(r["section"], r["workload"], r["contender"], r["problem"] or len(r["values"]))'
}

test_every_section_runs_and_reports() {
	bench calls fresh warm started jail scale -c 'native|bare filter|union(jail|fuse).*|strace -f' \
		-w '.*ed|walk|untar|remove|start-up|idle.*|tree.*'
	found=$(outcomes)
	same "$(grep -v ' 1$' <<<"$found" || true)" ""
	for race in "calls traced strace -f" "fresh untar unionfuse" "warm walk unionfuse" \
		"started walk unionjail" "jail start-up unionjail, started" "scale tree unionfuse, 1M"; do
		contains "$found" "$race 1"
	done
	contains "$(<out/results.md)" "Call: lead over strace's best mode, denied"
	python3 -c 'import xml.etree.ElementTree as tree; tree.parse("out/chart.svg")'
	same "$(ls)" out
}

test_review_commands_and_options_are_timed() {
	bench wide -c 'small|10 --hide|--root|--watch|--learn' -w '[a-z]+(?<!build)|read-small-tree'
	same "$(outcomes | grep -c ' 1$')" 10
}

test_own_command_runs_under_each_layer() {
	bench -- sh -c 'exit 3'
	same "$(outcomes | grep -c '^layers command .* 1$')" 6
}

test_peer_with_a_wrong_result_is_shown_as_failed() {
	# shellcheck disable=SC2016
	printf '#!/bin/sh\n[ $# = 1 ] || mount -t tmpfs empty "$3"\n' >liar
	chmod +x liar
	FUSE_OVERLAYFS=$PWD/liar exits 0 bench fresh -w walk -c 'unionfuse|fuse-overlayfs'
	contains "$out" "failed: wrong result"
	same "$(outcomes)" $'fresh walk unionfuse 1\nfresh walk fuse-overlayfs failed'
}
