#!/usr/bin/env bash
# The two steps of action.yml. Their inputs come as variables. It keeps to bash 3.2, for macOS.
set -euo pipefail

source=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)

# Prints the version that was released from exactly this source, if one was.
released_version() {
  local version commit=$REF released
  version=$(sed -n 's/^project(xlabuild VERSION \([^ ]*\).*/\1/p' "$source/CMakeLists.txt")
  [ ! -e "$source/.git" ] || commit=$(git -C "$source" rev-parse HEAD)
  if [ "$commit" != "xlabuild-v$version" ]; then
    released=$(curl --fail --silent --location --retry 5 --max-time 60 \
      "$GITHUB_SERVER_URL/$REPOSITORY/releases/download/xlabuild-v$version/commit.txt") || return 0
    [[ -n $released && $released == "$commit" ]] || return 0
  fi
  echo "$version"
}

step_install() {
  local folder=$RUNNER_TEMP/xlabuild-bin version=${VERSION:-$(released_version)}
  if [[ -n $version && $version != source ]]; then
    PATH=$folder:$PATH sh "$source/install.sh" --repo "$REPOSITORY" --version "$version" --dir "$folder" \
      ${SHA256:+--sha256 "$SHA256"}
  elif [ -n "$SHA256" ]; then
    echo "::error::sha256 verifies a release, and this would be built from source. Give a version too."
    exit 2
  else
    [ "$version" = source ] || echo "Found no release of this commit of xlabuild, so building it."
    "$source/dev" build
    mkdir -p "$folder"
    cp "$source/build/xlabuild" "$folder"
  fi
  echo "$folder" >>"$GITHUB_PATH"
  echo "path=$folder/xlabuild" >>"$GITHUB_OUTPUT"
}

step_run() {
  local word words=() status=0 end scratch
  scratch=$(mktemp "$RUNNER_TEMP/xlabuild.XXXXXX")
  # xargs knows quotes and backslashes, and expands nothing.
  if ! printf %s "$ARGS" | xargs printf '%s\0' >"$scratch"; then
    echo "::error::args has a quote that is not closed on its line."
    exit 2
  fi
  while IFS= read -r -d '' word; do words+=("$word"); done <"$scratch"
  "$PROGRAM" "${words[@]}" >"$scratch" || status=$?
  end=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
  printf '::stop-commands::%s\n%s\n::%s::\n' "$end" "$(cat "$scratch")" "$end"
  printf 'stdout<<%s\n%s\n%s\n' "$end" "$(cat "$scratch")" "$end" >>"$GITHUB_OUTPUT"
  rm "$scratch"
  exit "$status"
}

"step_$1"
