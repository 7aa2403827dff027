# This repository's release of XLA, made as any other repository's is. See docs/releasing.md.
name: Release

on:
  push:
    tags: ["v*"]

permissions: {}

jobs:
  release:
    uses: ./.github/workflows/archives.yml
    permissions:
      contents: write
      id-token: write
      attestations: write
    secrets:
      XLABUILD_REMOTE_TOKEN: ${{ secrets.XLABUILD_REMOTE_TOKEN }}
