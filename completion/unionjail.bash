# shellcheck shell=bash
# bash completion for unionjail. The options come from the program's own --help.

# Each option of a command, with what its value is called: "--net none|host".
_unionjail_options() {
	"$1" "$2" --help 2>/dev/null |
		sed -nE 's/^ +(-[a-z], )?(--[a-z-]+)( [^ ]+)?.*/\2\3/p'
}

_unionjail_words() {
	mapfile -t COMPREPLY < <(compgen -W "$1" -- "$2")
}

# _unionjail_files -f|-d|-c PREFIX
_unionjail_files() {
	compopt -o filenames 2>/dev/null
	mapfile -t COMPREPLY < <(compgen "$1" -- "$2")
}

# _unionjail_value PROGRAM VALUE_NAME PREFIX
_unionjail_value() {
	local groups='@all @desc @file @identity @ipc @memory @net @process @signal @system @time'
	case $2 in
	*'|'*) _unionjail_words "${2//|/ }" "$3" ;;
	DIR) _unionjail_files -d "$3" ;;
	FILE | PATH | GLOB | *.tar) _unionjail_files -f "$3" ;;
	NAME) _unionjail_words "$("$1" list --names 2>/dev/null)" "$3" ;;
	NAME*) mapfile -t COMPREPLY < <(compgen -e -- "$3") ;;
	CALLS*) _unionjail_words "$groups" "$3" ;;
	esac
}

_unionjail() {
	local program=$1 current=$2 command=${COMP_WORDS[1]}
	local commands='run status diff commit undo reset export start stop list rm doctor help'
	local -A values=([-o]=FILE)
	local option value word i pending='' operands=0 ended=''
	COMPREPLY=()

	if ((COMP_CWORD == 1)) || [[ $command == help ]]; then
		_unionjail_words "$commands --help --version" "$current"
		return
	fi
	while read -r option value; do
		values[$option]=$value
	done < <(_unionjail_options "$program" "$command")

	# bash splits words at "=" and ":", which stay part of an option's value.
	for ((i = 2; i < COMP_CWORD; i++)); do
		word=${COMP_WORDS[i]}
		if [[ $word == [=:] ]]; then
			pending=${pending:-text}
		elif [[ -n $pending ]]; then
			pending=''
		elif [[ -z $ended && $word == -- ]]; then
			ended=yes
		elif [[ -z $ended && $word == -* ]]; then
			pending=${values[$word]:-}
		else
			((++operands))
			[[ $command != run ]] || ended=yes
		fi
	done

	if [[ -n $pending ]]; then
		_unionjail_value "$program" "$pending" "$current"
	elif [[ -z $ended && $current == -* ]]; then
		unset 'values[-o]'
		_unionjail_words "${!values[*]}" "$current"
	elif [[ $command == run ]] && ((operands == 0)); then
		_unionjail_files -c "$current"
	elif [[ $command == rm || ($operands == 0 && $command != list && $command != doctor) ]]; then
		_unionjail_value "$program" NAME "$current"
	else
		_unionjail_files -f "$current"
	fi
}

complete -F _unionjail unionjail
