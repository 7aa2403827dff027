#compdef xlabuild
# Completion of xlabuild in zsh. The program itself says what can come next.

_xlabuild() {
  local -a typed lines candidates
  local line result=1
  typed=("${(@Q)words[1,CURRENT-1]}")
  typed=("${(@)typed/#\~\//$HOME/}")
  lines=("${(@f)$("$typed[1]" __complete "${(@)typed[2,-1]}" "${(Q)PREFIX}" 2>/dev/null)}")
  for line in "${(@)lines[2,-1]}"; do
    candidates+=("${line/$'\t'/:}")
  done

  compset -P '--[^=]#='
  _describe xlabuild candidates && result=0
  case $lines[1] in
    files) _files && result=0 ;;
    folders) _files -/ && result=0 ;;
  esac
  return result
}

# The file is either loaded from fpath as this function's body, or sourced.
if [[ $funcstack[1] == _xlabuild ]]; then
  _xlabuild "$@"
else
  compdef _xlabuild xlabuild
fi
