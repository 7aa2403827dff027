# xlabuild's own release, from a tag such as xlabuild-v0.1.0. See docs/releasing.md.
name: Release xlabuild

on:
  push:
    tags: ["xlabuild-v*"]

permissions: {}

concurrency:
  group: xlabuild-${{ github.ref }}

defaults:
  run:
    shell: bash

jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 5
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - name: Check the tag against the version
        run: .github/scripts/xlabuild.sh check

  package:
    needs: check
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel]
    runs-on: ${{ matrix.runner }}
    # Homebrew compiles its packages on an Intel Mac.
    timeout-minutes: 120
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - run: ./dev package
      - run: ./dev package --static
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: packages-${{ matrix.runner }}
          path: build/packages
          if-no-files-found: error
          overwrite: true
          retention-days: 3

  release:
    needs: package
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    permissions:
      contents: write
      id-token: write
      attestations: write
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          pattern: packages-*
          merge-multiple: true
          path: build/packages
      - name: Upload to a draft, with checksums
        env:
          GITHUB_TOKEN: ${{ github.token }}
        run: .github/scripts/xlabuild.sh upload
      - name: Attest every asset
        if: vars.XLABUILD_ATTEST != 'false'
        uses: actions/attest@1e69f48acb82d1966a394da916b4c1698aa569d6 # v4.2.2
        with:
          subject-checksums: build/checksum.txt
      - name: Publish
        env:
          GITHUB_TOKEN: ${{ github.token }}
        run: .github/scripts/xlabuild.sh publish
