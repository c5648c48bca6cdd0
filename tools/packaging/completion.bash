# Bash completion for inst. Commands, options and names come from inst itself.

_inst_offer() {
    mapfile -t COMPREPLY < <(compgen -W "$1" -- "$2")
}

_inst() {
    local inst=$1 word=$2 previous=$3 command=${COMP_WORDS[1]} i
    COMPREPLY=()
    if ((COMP_CWORD == 1)); then
        _inst_offer "$("$inst" --help | sed -n 's/^  \([a-z]\+\) .*/\1/p') --help --version" "$word"
        return
    fi
    for ((i = 2; i < COMP_CWORD; i++)); do
        if [[ ${COMP_WORDS[i]} == -- ]]; then
            ((i + 1 < COMP_CWORD)) || mapfile -t COMPREPLY < <(compgen -c -- "$word")
            return 0
        fi
    done
    case $previous in
    -a | --analysis) _inst_offer "$(_inst_names "$inst" analyses)" "$word" ;;
    -m | --metric) _inst_offer "$(_inst_names "$inst" metrics)" "$word" ;;
    --by) _inst_offer "region node rank thread file interval site size peer stack module function line" "$word" ;;
    --format)
        if [[ $command == compare ]]; then
            _inst_offer "text csv json html" "$word"
        else
            _inst_offer "text csv json html folded" "$word"
        fi
        ;;
    --sort) _inst_offer "time self calls name" "$word" ;;
    list) _inst_offer "analyses metrics events" "$word" ;;
    *)
        [[ $word == -* ]] || return 0
        _inst_offer "$("$inst" "$command" --help 2>/dev/null |
            sed -n 's/^ .\{5\}\(--[a-z-]\+\).*/\1/p') --help" "$word"
        ;;
    esac
}

# The first column of the list, spelled so that it needs no quotes.
_inst_names() {
    "$1" list "$2" 2>/dev/null | sed 's/  .*//; y/ /-/' | tr '[:upper:]' '[:lower:]' |
        grep -x '[a-z0-9._-]\+'
}

complete -o default -F _inst inst
