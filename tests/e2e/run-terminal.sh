# shellcheck shell=bash
# On a terminal, a jailed program behaves like any other job, and cannot reach the real terminal.

# The Python on standard input, with tests/jail/session.py at hand.
drive() {
	PYTHONPATH=$PROJECT/tests/jail python3 -Bc "import os
from session import Session, Shell, jailed, until
$(cat)"
}

test_an_interactive_shell_has_job_control() {
	drive <<-'END'
		shell = Shell()
		assert "job control" not in shell.run(
		    "unionjail run --then discard --env 'PS1=in''ner> ' bash --norc --noediting", "inner> ")
		assert "/dev/pts/0" in shell.run("tty", "inner> ")
		shell.run("sh -c 'echo began; exec sleep 600'", "began")
		shell.type("\x1a")
		shell.expect("Stopped.*\n(.*\n)*inner> ")
		shell.run("sh -c 'echo began; exec cat'", "began")
		shell.type("\x03")
		shell.expect("inner> ")
		assert "status 130" in shell.run("echo status $?", "inner> ")
		shell.run("kill -9 %1; exec sh -c 'exit 7'")
		assert "status 7" in shell.run("echo status $?")
		assert not shell.is_raw()
	END
}

test_the_window_size_follows() {
	drive <<-'END'
		shell = Shell()
		shell.resize(31, 97)
		shell.run("""unionjail run sh -c 'trap "stty size; exit" WINCH; stty size; sleep 600 & wait'""",
		          "31 97")
		shell.resize(42, 120)
		shell.expect("42 120")
	END
}

test_ctrl_z_suspends_the_whole_run_and_fg_resumes_it() {
	drive <<-'END'
		shell = Shell()
		for tail in "", " | cat":
		    shell.run("unionjail run sh -c 'echo began; read -r line; echo got $line'" + tail, "began")
		    until(shell.is_raw)
		    shell.type("\x1a")
		    shell.expect("Stopped.*\n(.*\n)*outer> ")
		    assert not shell.is_raw()
		    shell.run("fg", "\n")
		    until(shell.is_raw)
		    shell.type("word\n")
		    shell.expect("got word\r\n(.*\n)*outer> ")
	END
}

test_keys_reach_a_program_whose_input_is_a_pipe() {
	drive <<-'END'
		shell = Shell()
		shell.run("echo 'echo began; exec sleep 600' | unionjail run sh", "began\r\n")
		assert not shell.is_raw()
		shell.type("\x1a")
		shell.expect("Stopped.*\n(.*\n)*outer> ")
		shell.run("kill -INT %1; fg")
		shell.run("echo 'echo began; exec sleep 600' | unionjail run sh", "began\r\n")
		shell.type("\x03")
		shell.expect("outer> ")
		assert "status 130" in shell.run("echo status $?")

		shell.run("echo 'echo name?; read -r name </dev/tty; echo hello $name' | unionjail run sh",
		          r"name\?")
		shell.type("you\n")
		shell.expect("hello you\r\n")
	END
}

test_a_pipeline_leaves_the_keyboard_to_its_other_programs() {
	drive <<-'END'
		shell = Shell()
		shell.run("unionjail run sh -c 'echo began; exec yes' | "
		          "{ head -1; read -r line </dev/tty; echo pager got $line; }", "began")
		assert not shell.is_raw()
		shell.type("word\n")
		shell.expect("pager got word")
	END
}

test_a_background_job_runs_until_it_wants_the_keyboard() {
	drive <<-'END'
		shell = Shell()
		shell.run("unionjail run sh -c 'echo began; read -r line; echo got $line' &", "began\r\n")
		shell.expect("Stopped.*\n")
		assert not shell.is_raw()
		shell.run("fg", "\n")
		until(shell.is_raw)
		shell.type("word\n")
		shell.expect("got word")
	END
}

test_a_program_that_stops_itself_does_not_stop_the_time_limit() {
	drive <<-'END'
		assert jailed("--timeout", "1", "sh", "-c", "kill -STOP $$").finish()[0] == 124
		assert "status 124" in Shell().run(
		    "unionjail run --timeout 1 sh -c 'kill -TTIN $$' & wait $!; echo status $?")
	END
}

test_the_terminal_shows_the_same_bytes_as_without_the_jail() {
	drive <<-'END'
		for script in "seq 20000; printf 'a\\r\\nb'", "stty -opost; seq 3":
		    assert jailed("sh", "-c", script).finish() == Session("sh", "-c", script).finish()
		session = Session("sh", "-c", "unionjail run seq 3 </dev/null")
		assert session.finish() == (0, "1\r\n2\r\n3\r\n")
	END
}

test_input_typed_ahead_arrives_with_its_end() {
	drive <<-'END'
		session = Session("sh", "-c", "until [ -e go ]; do sleep 0.02; done; unionjail run wc -c")
		session.type("abc\n\x04")
		session.expect("abc")
		open("go", "w").close()
		status, output = session.finish()
		assert status == 0 and output.endswith("4\r\n"), output
	END
}

test_the_program_cannot_change_or_type_on_the_real_terminal() {
	cat >meddle.py <<-'END'
		import fcntl, os, termios
		os.system("stty -echo intr x")
		os.fchmod(0, 0o666)
		for request in termios.TIOCSTI, termios.TIOCLINUX:
		    try:
		        fcntl.ioctl(0, request, b"\n")
		    except OSError as error:
		        print("errno", error.errno)
	END
	drive <<-'END'
		def after(prefix):
		    state = "stty -g; stat -Lc %a /dev/stdin"
		    script = f"a=$({state}); {prefix} python3 meddle.py; [[ $a == $({state}) ]] && ! read -t0"
		    return Session("bash", "-c", script).finish()
		assert after("")[0] == 1
		result = after("unionjail run")
		assert result == (0, "errno 1\r\nerrno 1\r\n"), result
	END
}

test_a_hang_up_ends_the_run() {
	drive <<-'END'
		session = jailed("sh", "-c", "echo began; exec sleep 600")
		session.expect("began")
		os.close(session.master)
		assert os.waitstatus_to_exitcode(os.waitpid(session.pid, 0)[1]) == 129

		session = jailed("sh", "-c", "trap '' HUP; echo began; read -r line || exit 5")
		session.expect("began")
		os.close(session.master)
		assert os.waitstatus_to_exitcode(os.waitpid(session.pid, 0)[1]) == 5
	END
}

test_ask_takes_each_answer() {
	drive <<-'END'
		session = jailed("--ask", "mkdir", "sh", "-c", "for d in 1 2 3 4; do mkdir $d; done; echo *")
		for name, answer in ("1", "allow"), ("2", "what"), ("2", "d"), ("3", "always"):
		    session.expect(f'mkdir.*"{name}".*\r\n.*kill.*\\? ')
		    session.type(answer + "\n")
		session.expect("1 3 4\r\n")
		assert session.finish()[0] == 0

		session = jailed("--ask", "mkdir", "sh", "-c", "mkdir d; echo went on")
		session.expect(r"kill.*\? ")
		session.type("k\n")
		status, output = session.finish()
		assert status != 0 and "went on" not in output
	END
}

test_neither_the_program_nor_earlier_typing_answers_a_question() {
	drive <<-'END'
		script = """(echo began; until [ -e gate/asked ]; do :; done; echo allow >/dev/tty; : >gate/tried) &
		until [ -e gate/open ]; do :; done; mkdir d || echo refused"""
		os.mkdir("gate")
		session = Session("sh", "-c", 'unionjail run --bind gate --ask mkdir sh -c "$0" </dev/null',
		                  script)
		session.expect("began")
		session.type("allow\n")
		session.expect("allow")
		open("gate/open", "w").close()
		session.expect(r"kill.*\? ")
		open("gate/asked", "w").close()
		until(lambda: os.path.exists("gate/tried"))
		session.type("deny\n")
		assert session.expect("\n") == "deny\r\n"
		session.expect("refused")
	END
}

test_a_question_ends_with_the_jail() {
	drive <<-'END'
		assert jailed("--timeout", "1", "--ask", "mkdir", "mkdir", "d").finish()[0] == 124
		session = jailed("--ask", "mkdir", "sh", "-c", "mkdir d; sleep 600")
		session.expect(r"kill.*\? ")
		session.type("\x03")
		assert session.finish()[0] == 130
	END
}

test_ask_without_a_terminal_is_refused_before_the_start() {
	exits 125 setsid -w unionjail run --ask mkdir echo ran
	# shellcheck disable=SC2154
	same "$out" ""
	# shellcheck disable=SC2154
	contains "$err" "--ask needs a terminal"
}
