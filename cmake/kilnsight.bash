# shellcheck shell=bash
# Completion for bash. Commands, options and their choices come from the program's --help, so the two cannot differ.
_kilnsight() {
  local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]}
  local command=("${1/#\~/$HOME}") help commands='' typed offers
  for typed in '' "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    if [[ $typed ]]; then
      grep -qxF -- "$typed" <<<"$commands" || continue
      command+=("$typed")
    fi
    help=$("${command[@]}" --help 2>/dev/null) || return
    commands=$(sed -n '/^Subcommands:/,/^$/s/^  \([a-z][a-z-]*\).*/\1/p' <<<"$help")
  done

  if [[ $word == -* ]]; then
    offers=$(sed -n 's/^  \(-[^ ]*\).*/\1/p' <<<"$help" | tr , ' ')
  elif [[ $before =~ ^--[a-z-]+$ ]]; then
    offers=$(sed -n "s/^  \(-.,\)\?$before [^ ]*{\([^}]*\)}.*/\2/p" <<<"$help" | tr , ' ')
  fi
  # With nothing to offer, the shell completes a file's name.
  mapfile -t COMPREPLY < <(compgen -W "${offers:-$commands}" -- "$word")
}
complete -o default -F _kilnsight kilnsight
