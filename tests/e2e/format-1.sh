# shellcheck shell=bash disable=SC2119,SC2154
# What format 1 stored must open whole in every later release. These layouts are written out by
# hand from the docs, so that they do not follow the code. Never update them.
# shellcheck source=tests/union/mounts.sh
. "$PROJECT/tests/union/mounts.sh"

make_base() {
	mkdir -p base/{old/sub,emptied}
	echo base | tee base/{deleted,edited,.wh.odd,old/sub/f,emptied/f} >/dev/null
}

# make_upper DIR
make_upper() (
	local owner
	owner=$(id -u),$(id -g)
	mkdir -p "$1"/{.wh..wh.meta/{index,stage,extra},.wh..wh.names,.wh..wh.gone,new,emptied}
	cd "$1" || exit
	echo 1 >.wh..wh.meta/version
	touch .wh.deleted .wh.old .wh.emptied .wh..wh.gone/.wh.odd
	echo upper | tee edited tool .wh..wh.names/.wh.mine >/dev/null
	printf /old >new/.wh..wh.from
	ln -s "0,42500,$owner,0,0,0,0,0,0,0" new/.wh..wh.record
	ln tool ".wh..wh.meta/index/a1,104555,$owner,0,b2,0,0,0,0,0"
	printf 'user.note\0\2\0\0\0hi' >.wh..wh.meta/extra/b2.xattrs
)

test_an_upper_layer_opens_whole() {
	may_mount
	make_base
	make_upper up
	serve_layers
	same "$(names mnt)" ".wh.mine edited emptied new new/sub new/sub/f tool"
	same "$(cat mnt/{edited,.wh.mine,new/sub/f} | xargs)" "upper upper base"
	same "$(stat -c '%a %h' mnt/{tool,new} | xargs)" "4555 1 2500 3"
	same "$(getfattr --only-values -n user.note mnt/tool)" hi
	unserve
}

test_a_stored_jail_opens_whole() {
	export UNIONJAIL_HOME=$T/home/jails
	local jail=$UNIONJAIL_HOME/old path
	make_base
	make_upper "$jail/upper"
	printf 'format 1\nbase %s\n' "$PWD/base" >"$jail/jail"
	for path in /deleted /edited /.wh.odd /old /emptied /emptied/f; do
		# shellcheck disable=SC2046,SC2183
		printf '\0%x %x %x %x %x %x %s' "${#path}" \
			$(stat -c '%i %s %.9Y %.9Z 0x%f' "base$path" | tr -d .) "$path"
	done >"$jail/ledger"
	touch "$jail"/{lock,claim}
	chmod 700 "$UNIONJAIL_HOME" "$jail"
	exits 0 unionjail status old
	same "$out" "A /.wh.mine
D /.wh.odd
D /deleted
M /edited
D /emptied/f
M /new
R /old -> /new
A /tool"
	unionjail commit old /edited /deleted
	same "$(cat base/edited)" upper
	test ! -e base/deleted
}

# stamp FILE: as a journal has it.
stamp() {
	# shellcheck disable=SC2046,SC2183
	printf '%d %d %d %d %d' $(stat -c '0x%f %i %s %.9Y %.9Z' "$1" | tr -d .)
}

test_a_stored_commit_is_undone_whole() {
	export UNIONJAIL_HOME=$T/home/jails
	local jail=$UNIONJAIL_HOME/old name=.unionjail-0123456789abcdef none='0 0 0 0 0'
	local vault=$jail/undo/$name
	mkdir -p base "$vault" "$jail/upper"
	echo new | tee base/{added,edited} >/dev/null
	echo old | tee "$vault"/{1,2} >/dev/null
	printf 'format 1\nbase %s\n' "$PWD/base" >"$jail/jail"
	touch "$jail"/{lock,claim,ledger}
	chmod 700 "$UNIONJAIL_HOME" "$jail"
	printf '%s\n' 'phase 6' 'goal commit' "vault /$name" \
		"step t 2 0 2 0 $(stamp "$vault/2") $none /deleted" \
		"step p 3 0 3 0 $none $(stamp base/added) /added" \
		"step s 3 0 1 0 $(stamp "$vault/1") $(stamp base/edited) /edited" \
		'reset /' >"$jail/undo/journal"
	unionjail undo old
	same "$(cd base && grep -r . | sort | xargs)" 'deleted:old edited:old'
	same "$(unionjail status old | xargs)" 'A /added D /deleted M /edited'
}
