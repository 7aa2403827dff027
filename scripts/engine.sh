# shellcheck shell=bash disable=SC2154
# Part of ./dev: getting a container engine and a base image to work here.

public_base=docker.io/library/debian:bookworm-slim
own_base=localhost/xlabuild-base:bookworm

answers() {
  command -v "$1" >/dev/null && "$1" ps >/dev/null 2>&1
}

# Podman's defaults fail in many sandboxes: crun refuses mixed cgroups, and limits cannot be raised.
# Prints the path of settings that work there.
podman_settings() {
  local files processes file=$rig/containers.conf
  files=$(ulimit -Hn) processes=$(ulimit -Hu)
  # Podman lowers its own limit to pid_max, and a container cannot have more.
  processes=$(printf "%s\n" "$processes" "$(cat /proc/sys/kernel/pid_max 2>/dev/null)" 65536 | grep -E "^[0-9]+$" | sort -n | head -n 1)
  mkdir -p "$rig"
  {
    echo '[containers]'
    echo "default_ulimits = [\"nofile=${files/unlimited/65536}:${files/unlimited/65536}\","
    echo "                   \"nproc=$processes:$processes\"]"
    echo '[engine]'
    if command -v runc >/dev/null; then echo 'runtime = "runc"'; fi
    [ -d /run/systemd/system ] || printf '%s\n' 'cgroup_manager = "cgroupfs"' 'events_logger = "file"'
  } >"$file.$$"
  mv "$file.$$" "$file"
  echo "$file"
}

# base_tar [SUITE [ARCH]]: prints the path of a minimal Debian's files, made from its packages.
base_tar() {
  local suite=${1:-bookworm} arch=${2:-} tar
  command -v mmdebstrap >/dev/null || install_packages bootstrap
  command -v mmdebstrap >/dev/null || die "no base image can be pulled, and there is no mmdebstrap to make one"
  tar=$rig/base/$suite${arch:+-$arch}.tar
  mkdir -p "$rig/base"
  (
    flock 9
    if [ ! -f "$tar" ]; then
      say "making a base image of Debian $suite with mmdebstrap"
      mmdebstrap --quiet --variant=apt --format=tar ${arch:+"--arch=$arch"} "$suite" "$tar.part" >&2 </dev/null
      mv "$tar.part" "$tar"
    fi
  ) 9>"$tar.lock"
  echo "$tar"
}

dev_rig() {
  case ${1:-} in
    podman-settings) podman_settings ;;
    base) base_tar "${@:2}" ;;
    *) die "usage: ./dev rig podman-settings | base [SUITE [ARCH]]" ;;
  esac
}

choose_engine() {
  local engine
  for engine in ${XLABUILD_ENGINE:-docker podman}; do
    if answers "$engine"; then
      echo "$engine"
      return
    fi
  done
  install_packages engine
  answers podman || die "Podman is installed but does not answer; 'podman info' says why (on a Mac: podman machine init --now)"
  echo podman
}

has_image() {
  "$1" image inspect "$2" >/dev/null 2>&1
}

dev_env() {
  local engine base=$public_base tar
  engine=$(choose_engine)
  printf 'export XLABUILD_ENGINE=%q\n' "$engine"
  if ! has_image "$engine" $public_base; then
    if has_image "$engine" $own_base || ! "$engine" pull -q $public_base >/dev/null 2>&1; then
      base=$own_base
      if ! has_image "$engine" $own_base; then
        tar=$(base_tar)
        "$engine" import "$tar" $own_base >/dev/null 2>&1 || die "'$engine import $tar' failed"
      fi
      # A machine that reaches no registry is likely to reach its package mirror only from its own network.
      printf 'export XLABUILD_BASE_IMAGE=%q\nexport XLABUILD_NETWORK=host\n' $own_base
    fi
  fi
  if [ "$engine" = podman ] && ! podman run --rm --network=none "$base" true 2>/dev/null; then
    install_packages engine
    printf 'export CONTAINERS_CONF=%q\n' "$(podman_settings)"
  fi
}

dev_demo() {
  local settings archive
  dev_build
  settings=$(dev_env)
  eval "$settings"
  archive=$(build/xlabuild docker cpu --recipe demo --cache-dir build/demo/cache)
  say "that was the demo library, not XLA; its archive is $archive"
}
