# Completion of xlabuild in bash. The program itself says what can come next.
# shellcheck shell=bash

_xlabuild() {
  local line=${COMP_LINE:0:COMP_POINT} words=() word='' piece kind='' candidate i
  # Bash splits words at "=" and ":" too, so join the pieces that no space parts.
  for ((i = 0; i <= COMP_CWORD; i++)); do
    if [[ $line == [[:space:]]* && $i -gt 0 ]]; then
      words+=("${word/#\~\//$HOME/}")
      word=''
    fi
    line=${line#"${line%%[![:space:]]*}"}
    piece=${line:0:${#COMP_WORDS[i]}}
    line=${line:${#piece}}
    word+=${piece//[\'\"\\]/}
  done

  COMPREPLY=()
  while IFS=$'\t' read -r candidate _; do
    if [ -z "$kind" ]; then kind=$candidate; else COMPREPLY+=("$candidate"); fi
  done < <("${words[0]}" __complete "${words[@]:1}" "$word" 2>/dev/null)

  type compopt >/dev/null 2>&1 || return 0
  case $kind:${#COMPREPLY[@]} in
    folders:*) compopt -o dirnames ;;
    files:0) compopt -o default ;;
    files:*)
      compopt -o filenames
      while IFS= read -r candidate; do COMPREPLY+=("$candidate"); done < <(compgen -f -- "$2")
      ;;
  esac
}

# Bash 3 has no compopt, so there files are offered whenever nothing else is.
if type compopt >/dev/null 2>&1; then
  complete -F _xlabuild xlabuild
else
  complete -o default -F _xlabuild xlabuild
fi
