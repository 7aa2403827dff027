# shellcheck shell=bash disable=SC2154
# Part of ./dev: installing the packages in packages.txt and the tools in tools.txt.

as_root() {
  if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

package_manager() {
  local manager
  for manager in apt-get dnf brew; do
    if command -v "$manager" >/dev/null; then
      echo "$manager"
      return
    fi
  done
}

is_installed() {
  case $1 in
    apt-get) [ "$(dpkg-query -W -f '${db:Status-Status}' "$2" 2>/dev/null)" = installed ] ;;
    dnf) rpm -q --whatprovides "$2" >/dev/null ;;
    brew) brew list --versions "$2" >/dev/null ;;
  esac
}

# Docker's own packages conflict with the distribution's, so a daemon from anywhere will do.
is_provided() {
  case $1 in
    docker.io | moby-engine) command -v dockerd >/dev/null ;;
    runc) command -v runc >/dev/null ;;
    *) false ;;
  esac
}

# install_packages PURPOSE...
install_packages() {
  local manager purpose apt dnf brew name missing=()
  manager=$(package_manager)
  if [ -z "$manager" ]; then
    say "found none of apt, dnf and Homebrew; install what scripts/packages.txt lists for: $*"
    return
  fi
  while read -r purpose apt dnf brew; do
    [[ -n $purpose && " $* " == *" $purpose "* ]] || continue
    case $manager in apt-get) name=$apt ;; dnf) name=$dnf ;; brew) name=$brew ;; esac
    [ "$name" = - ] || is_provided "$name" || is_installed "$manager" "$name" || missing+=("$name")
  done <scripts/packages.txt

  if [ "$manager" = brew ]; then
    PKG_CONFIG_PATH="$(brew --prefix)/opt/libarchive/lib/pkgconfig:${PKG_CONFIG_PATH:-}"
    export PKG_CONFIG_PATH
    # Homebrew does not link clang-tidy into its own bin.
    PATH="$PATH:$(brew --prefix)/opt/llvm/bin"
  fi
  [ ${#missing[@]} -gt 0 ] || return 0
  say "installing with $manager: ${missing[*]}"
  case $manager in
    apt-get)
      as_root apt-get update -qq || say "some of apt's sources did not answer; trying with the others"
      as_root env DEBIAN_FRONTEND=noninteractive apt-get -o DPkg::Lock::Timeout=300 install -qq -y \
        --no-install-recommends "${missing[@]}" >/dev/null
      ;;
    dnf) as_root dnf install -q -y "${missing[@]}" ;;
    brew) brew install "${missing[@]}" ;;
  esac >&2 </dev/null
}

micromamba_advice() {
  echo "$1 comes from conda-forge; put micromamba (https://mamba.readthedocs.io) on PATH, and ./dev installs it"
}

can_have_tool() {
  command -v micromamba >/dev/null || [ -f "$rig/tools/$1/.installed" ]
}

# skip_tool NAME: notes that a check did not run for want of this tool. In CI every check must run.
skipped=
skip_tool() {
  [ "${CI:-}" != true ] || die "cannot skip in CI: $(micromamba_advice "$1")"
  [[ "$skipped " == *" $1 "* ]] || skipped+=" $1"
}

report_skipped() {
  local name
  for name in $skipped; do say "skipped: $(micromamba_advice "$name")"; done
}

dev_tool() {
  local name=${1:?name a tool from scripts/tools.txt} spec prefix
  prefix=$rig/tools/$name
  read -ra spec <<<"$(sed -n "s/^$name  *//p" scripts/tools.txt)"
  [ ${#spec[@]} -gt 0 ] || die "scripts/tools.txt has no tool '$name'"
  mkdir -p "$rig/tools"
  (
    if command -v flock >/dev/null; then flock 9; fi
    if [ "$(cat "$prefix/.installed" 2>/dev/null)" != "${spec[*]}" ]; then
      command -v micromamba >/dev/null || die "$(micromamba_advice "$name")"
      say "installing from conda-forge into $prefix: ${spec[*]}"
      local verb=create
      if [ -d "$prefix/conda-meta" ]; then verb=install; else rm -rf "$prefix"; fi
      micromamba "$verb" -q -y -r "$rig/mamba" -p "$prefix" --override-channels -c conda-forge "${spec[@]}" >&2
      echo "${spec[*]}" >"$prefix/.installed"
    fi
  ) 9>"$prefix.lock"
  echo "$prefix"
}
