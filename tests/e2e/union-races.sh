# shellcheck shell=bash disable=SC2119
# Many processes at once. `make check-threads` runs this file under ThreadSanitizer.
# shellcheck source=tests/union/mounts.sh
. "$PROJECT/tests/union/mounts.sh"

test_racing_processes_see_what_plain_copies_give() {
	may_mount
	union-twin races "${SEED:-1}" "$(scaled 24000 1000000)"
}

test_base_that_changes_under_racing_readers_and_writers_settles() {
	may_mount
	mkdir -p base/{host,both}
	serve_layers
	for worker in 1 2 3; do
		for round in {1..60}; do
			grep -rs . mnt >/dev/null || true
			echo "$round" >>"mnt/both/own$worker"
		done &
		workers+=($!)
	done
	for round in {1..60}; do
		mkdir -p "base/host/$((round % 7))"
		echo "$round" | tee "base/host/$((round % 7))/f" >"base/both/$((round % 5))"
		rm -rf "base/host/$((round * 3 % 7))"
	done
	for worker in "${workers[@]}"; do wait "$worker"; done
	eventually 5 diff -r -x 'own?' base mnt
	for worker in 1 2 3; do same "$(<"mnt/both/own$worker")" "$(seq 60)"; done
	unserve
}
