# Bash completion for tdscope and tdscope-cli. Commands and options come from --help, so they cannot go out of date.

_tdscope_offer() {
  local word
  while IFS= read -r word; do
    # A key is printed on one line, but may still hold characters that mean something to the shell.
    [[ $word != "$current"* ]] || COMPREPLY+=("$(printf '%q' "$word")")
  done
}

_tdscope_keys() {
  local word
  for word in "${COMP_WORDS[@]:$1}"; do
    word=${word/#\~\//$HOME/}
    [[ $word == -* || ! -e $word ]] || break
  done
  _tdscope_offer < <(tdscope-cli ls --keys "$word" 2> /dev/null)
}

_tdscope() {
  local program=${1##*/} current=$2 previous=$3 command=()
  COMPREPLY=()
  [[ $program == tdscope ]] || ((COMP_CWORD == 1)) || command=("${COMP_WORDS[1]}")

  if [[ $current == -* ]]; then
    _tdscope_offer < <("$1" "${command[@]}" --help 2> /dev/null | grep -oE '^ {2,10}(-[a-z], *)?--[a-z-]+' | grep -oE -- '--.*')
  elif [[ $program == tdscope-cli ]] && ((COMP_CWORD == 1)); then
    _tdscope_offer < <("$1" --help | sed -n '/^Subcommands:/I,/^$/s/^  \([a-z]\+\).*/\1/p')
  elif [[ $previous == --select || $previous == --pin || $previous == --*key ]]; then
    _tdscope_keys $((${#command[@]} + 1))
  elif [[ $previous == --view ]]; then
    _tdscope_offer < <(printf '%s\n' overview record table line image heatmap histogram scatter channels text benchmarks)
  elif [[ $previous == --theme ]]; then
    _tdscope_offer < <(printf '%s\n' system light dark)
  elif ((COMP_CWORD == 3)) && [[ $previous != -* ]]; then
    case ${command[0]:-} in
      ls | show | stats | export) _tdscope_keys 2 ;;
      to) _tdscope_offer < <(printf '%s\n' cpu ram pinned shm disk: meta opencl cuda cuda-mapped same) ;;
    esac
  fi
}

complete -o default -F _tdscope tdscope tdscope-cli
