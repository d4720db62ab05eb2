# A base file can grow past 4 GiB, and be cut back, without its holes being filled.
base() {
	echo head >f
	truncate -s 5G wide
}
act() {
	for n in f wide; do
		printf tail | dd of=$n bs=1M seek=6144 conv=notrunc status=none
		tail -c 6 $n | od -c
		echo "$(stat -c %s $n) small $(($(stat -c %b $n) < 1000))"
		truncate -s 3 $n
	done
}
