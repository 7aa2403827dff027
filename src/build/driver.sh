# shellcheck shell=sh disable=SC2154
# The start of every step's script, in a container or on the host. xlabuild sets $work before it, and calls after it.

set -eu
umask 022
echo $$ >"$work/pid"

# Bazel's repository rules read the whole environment, and a changed PATH loses every cache hit.
# keep_only NAME...
keep_only() {
  for name in $(env | sed -n 's/^\([A-Za-z_][A-Za-z0-9_]*\)=.*/\1/p'); do
    case " $* " in
      *" $name "*) ;;
      *) unset "$name" ;;
    esac
  done
}

# Bazel stops cleanly on one signal, and kills its server on the third. So it gets exactly one.
child=
stop() {
  trap '' TERM INT
  [ -z "$child" ] || { kill -TERM "$child" && wait "$child"; } 2>/dev/null || true
  exit 143
}
trap stop TERM INT
# An engine's client passes a hangup on even under nohup. Whether one ends the build is for xlabuild to say.
trap '' HUP

# A shell runs no trap while a foreground command lasts.
supervise() {
  "$@" &
  child=$!
  status=0
  wait "$child" || status=$?
  child=
  return "$status"
}

# Bazel keeps what it detected of the compiler, and would not notice a repaired image.
# forget_other_image OUTPUT_BASE IMAGE_ID
forget_other_image() {
  [ "$(cat "$1.image" 2>/dev/null)" != "$2" ] || return 0
  rm -rf "$1"/external/local_config_* "$1"/external/@local_config_*.marker
  echo "$2" >"$1.image"
}

# require_program NAME WHAT_NEEDS_IT
require_program() {
  command -v "$1" >/dev/null || {
    echo "error: $2 needs the program '$1', which is not installed where the build runs"
    return 1
  }
}

# describe_toolchain PROGRAM_OR_FILE...
describe_toolchain() {
  uname -sm
  getconf GNU_LIBC_VERSION 2>/dev/null || true
  for tool; do
    echo "[$tool]"
    if [ -f "$tool" ] && [ ! -x "$tool" ]; then
      cat "$tool"
    else
      "$tool" --version 2>/dev/null | sed -n 1,2p
    fi
  done
}

# Asking for a target that does not exist fetches its repository and nothing else.
# copy_repository NAME OUTPUT_BASE TO BAZEL_COMMAND...
copy_repository() {
  repository=$2/external/$1 marker=$2/external/@$1.marker copy=$3
  shift 3
  supervise "$@" >"$work/fetch.log" 2>&1 || true
  if [ -d "$repository" ] && { [ -f "$marker" ] || [ -L "$repository" ]; }; then
    mkdir "$copy"
    cp -RL "$repository/." "$copy"
    chmod -R u+w "$copy"
  else
    cat "$work/fetch.log"
    return 1
  fi
}

# Bazel's outputs are links that make sense only here, so their contents are copied out.
# export_file PATH_UNDER_BAZEL_BIN TO
export_file() {
  [ -f "bazel-bin/$1" ] || {
    echo "error: Bazel made no file 'bazel-bin/$1'; check the names under \"contents\" in the recipe"
    return 1
  }
  supervise cp -L "bazel-bin/$1" "$2"
}

# export_headers LIST TO
export_headers() {
  sed -n 's|^.|./&|p' "$1" | tr '\n' '\000' >"$1.null"
  supervise env COPYFILE_DISABLE=1 tar -c -h -f "$2" -C "$(cd -P bazel-out/.. && pwd)" --null -T "$1.null"
}
