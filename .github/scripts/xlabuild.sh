#!/usr/bin/env bash
# The steps of xlabuild.yml. The program that is being released does the releasing.
set -euo pipefail

version=$(sed -n 's/^project(xlabuild VERSION \([^ ]*\).*/\1/p' CMakeLists.txt)
tag=xlabuild-v$version

xlabuild() {
  # The release commands want a recipe, for its list of archives. This release has none.
  echo '{"format": 1, "extends": "demo", "release": null}' >build/no-archives.json
  install -m 755 "build/packages/xlabuild-$version-x86_64-linux" build/releaser
  build/releaser "$@" --recipe build/no-archives.json --repo "$GITHUB_REPOSITORY" --tag "$tag"
}

step_check() {
  if [[ $GITHUB_REF != "refs/tags/$tag" ]]; then
    echo "::error::This source is released as $tag. Push that tag, or change the version in CMakeLists.txt."
    exit 1
  fi
}

step_upload() {
  local platform
  for platform in {x86_64,aarch64}-{linux,darwin}; do
    if [[ ! -s build/packages/xlabuild-$version-$platform ]]; then
      echo "::error::There is no program for $platform. Run all the jobs again."
      exit 1
    fi
  done
  sed -e "s|^repository=\$|repository=$GITHUB_REPOSITORY|" -e "s|^version=\$|version=$version|" install.sh \
    >build/packages/install.sh
  # By this, action.yml knows whether a commit is the released one.
  git rev-parse HEAD >build/packages/commit.txt
  xlabuild release upload --strict --clobber build/packages/*
  xlabuild checksum --output build/checksum.txt
}

# "Latest" is left to the releases of XLA, which share this repository.
step_publish() {
  xlabuild release publish --latest false
}

"step_$1"
