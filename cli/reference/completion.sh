# shellcheck shell=bash disable=SC2154
# Bash completion for gpufarm. The build appends the tables: for each command, its operands and
# then each --option=PLACEHOLDER.

# _gpufarm_offer COMPGEN-OPTION...
_gpufarm_offer() {
    mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen "$@" -- "$current")
}

_gpufarm_offer_value() {
    case $1 in
    *FILE*) _gpufarm_offer -f ;;
    DIR) _gpufarm_offer -d ;;
    SPEC) _gpufarm_offer -f -W "${_gpufarm_suites[*]} ${_gpufarm_benchmarks[*]}" ;;
    BENCHMARK) _gpufarm_offer -W "${_gpufarm_benchmarks[*]}" ;;
    esac
}

# The word that follows START in the names of commands.
_gpufarm_offer_word_after() {
    local name words=()
    for name in "${!_gpufarm_commands[@]}"; do
        [[ $name == "$1"* ]] || continue
        name=${name#"$1"}
        words+=("${name%% *}")
    done
    _gpufarm_offer -W "$(printf '%s\n' "${words[@]}" | sort -u)"
}

_gpufarm_offer_for_command() {
    local operands options option
    read -r operands options <<<"${_gpufarm_commands[$1]}"
    read -ra options <<<"$options"
    [ "$1" != benchmarks ] || operands=BENCHMARK
    for option in "${options[@]}"; do
        if [[ $option == "$previous"=?* ]]; then
            [ "$previous" != --benchmark ] || option=BENCHMARK
            _gpufarm_offer_value "${option#*=}"
            return
        fi
    done
    if [[ $current == -* ]]; then
        _gpufarm_offer -W "${options[*]%%=*}"
    else
        _gpufarm_offer_value "$operands"
    fi
}

_gpufarm() {
    local first=${COMP_WORDS[1]} second=${COMP_WORDS[2]-}
    local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}
    # Bash makes three words of --option=value.
    if [ "$current" = = ]; then
        current=
    elif [ "$previous" = = ]; then
        previous=${COMP_WORDS[COMP_CWORD - 2]}
    fi

    COMPREPLY=()
    if [ "$COMP_CWORD" = 1 ] || [ "$COMP_CWORD $first" = "2 help" ]; then
        _gpufarm_offer_word_after ""
    elif [ -n "${_gpufarm_commands[$first]-}" ]; then
        _gpufarm_offer_for_command "$first"
    elif [ "$COMP_CWORD" = 2 ]; then
        _gpufarm_offer_word_after "$first "
    elif [ -n "${_gpufarm_commands[$first $second]-}" ]; then
        _gpufarm_offer_for_command "$first $second"
    fi
}

complete -o filenames -F _gpufarm gpufarm
