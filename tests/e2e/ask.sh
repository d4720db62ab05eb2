# shellcheck shell=bash disable=SC2016,SC2154
# --ask, answered on a terminal of the test's own.

# answering "ANSWER..." OPTION... COMMAND...: leaves the screen in $out, and the status at its end.
answering() {
	exits 0 timeout -s KILL 60 python3 -c 'import os, pty, sys
answers, screen, answered = sys.argv[1].split(), b"", 0
child, terminal = pty.fork()
if child == 0:
    os.execvp("unionjail", ["unionjail", "run", "--then", "discard", *sys.argv[2:]])
try:
    while text := os.read(terminal, 4096):
        screen += text
        if screen.count(b"(k)? ") > answered:
            os.write(terminal, answers[answered].encode() + b"\n")
            answered += 1
except OSError:
    pass
assert answered == len(answers), screen
print(screen.decode().replace("\r", ""), os.waitstatus_to_exitcode(os.wait()[1]))' "$@"
}

readonly MAKE_THREE='mkdir a 2>&-; mkdir b 2>&-; mkdir c 2>&-; echo made: *'

test_each_answer_decides_one_call() {
	answering "allow deny allow" --ask mkdir sh -c "$MAKE_THREE"
	contains "$out" '"b", 0777)'
	contains "$out" $'made: a c\n'
	answering "" sh -c "$MAKE_THREE"
	contains "$out" $'made: a b c\n'
}

test_always_ends_the_questions_about_that_job_alone() {
	answering "deny always deny" --ask mkdir,rmdir sh -c "$MAKE_THREE; rmdir b 2>&-; echo left: *"
	contains "$out" $'made: b c\n'
	contains "$out" $'left: b c\n'
}

test_kill_ends_the_jail() {
	answering "allow kill" --ask mkdir sh -c "$MAKE_THREE"
	lacks "$out" made:
	same "${out##* }" 137
}

test_the_program_cannot_answer() {
	answering deny --ask mkdir sh -c \
		'for i in 1 2 3 4 5; do echo allow >/dev/tty; done; mkdir a 2>&- || echo refused'
	contains "$out" refused
}

test_a_question_escapes_the_programs_text() {
	answering deny --quiet --ask mkdir syscall mkdirat cwd $'\e[2J\nallow?' 0700
	contains "$out" '"\x1b[2J\nallow?"'
	lacks "$out" $'\e[2J'
}

test_without_a_terminal_nothing_starts() {
	exits 125 setsid -w unionjail run --ask mkdir echo started
	same "$out" ""
	contains "$err" terminal
}
