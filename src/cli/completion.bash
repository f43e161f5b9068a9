# Bash completion for discosweep: commands and options are read from its --help output; other words are file names.
_discosweep() {
    local program=${1/#\~/$HOME} word=$2 candidates=
    if ((COMP_CWORD == 1)); then
        candidates="--help --version $("$program" --help | awk '/^Commands:/ { in_list = 1; next } !NF { in_list = 0 } in_list { print $1 }')"
    elif [[ $word == -* ]]; then
        candidates=$("$program" "${COMP_WORDS[1]}" --help 2>/dev/null | sed -nE 's/^  (-., )?(--[a-z0-9_-]+).*/\2/p')
    fi
    mapfile -t COMPREPLY < <(compgen -W "$candidates" -- "$word")
}
complete -o default -F _discosweep discosweep
