# From a pushed tag to a complete, attested draft. See docs/releasing.md.
name: Release

on:
  push:
    tags: ["v*"]

permissions: {}

concurrency:
  group: release-${{ github.ref }}

defaults:
  run:
    shell: bash

jobs:
  draft:
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    permissions:
      contents: write
    outputs:
      release-id: ${{ steps.draft.outputs.release-id }}
      matrix: ${{ steps.targets.outputs.matrix }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - run: ./dev build
      - name: Check the tag against the recipe
        run: |
          expected=$(build/xlabuild info release_tag)
          if [[ $GITHUB_REF_NAME != "$expected" ]]; then
            echo "::error::The recipe is released as $expected. Push that tag, or change the recipe's version."
            exit 1
          fi
      - name: List the archives to build
        id: targets
        run: |
          matrix=$(build/xlabuild targets --github-matrix)
          echo "matrix=$matrix" >> "$GITHUB_OUTPUT"
      - name: Make the draft
        id: draft
        env:
          GITHUB_TOKEN: ${{ github.token }}
        run: |
          id=$(build/xlabuild release draft)
          echo "release-id=$id" >> "$GITHUB_OUTPUT"

  archive:
    name: ${{ matrix.target }}
    needs: draft
    strategy:
      fail-fast: false
      matrix: ${{ fromJSON(needs.draft.outputs.matrix) }}
    permissions:
      contents: write
    uses: ./.github/workflows/release-archive.yml
    with:
      job: ${{ toJSON(matrix) }}
      release-id: ${{ needs.draft.outputs.release-id }}
    secrets:
      XLABUILD_REMOTE_TOKEN: ${{ secrets.XLABUILD_REMOTE_TOKEN }}

  binaries:
    needs: draft
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 30
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - run: ./dev package
      - name: Attach xlabuild's own packages
        env:
          GITHUB_TOKEN: ${{ github.token }}
          RELEASE_ID: ${{ needs.draft.outputs.release-id }}
        run: build/xlabuild release upload --release-id "$RELEASE_ID" --strict --clobber build/packages/xlabuild[-_]*

  finish:
    needs: [draft, archive, binaries]
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    permissions:
      contents: write
      id-token: write
      attestations: write
    env:
      RELEASE_ID: ${{ needs.draft.outputs.release-id }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - run: ./dev build
      - name: Check the draft and write its checksums
        env:
          GITHUB_TOKEN: ${{ github.token }}
        run: |
          build/xlabuild checksum --repo "$GITHUB_REPOSITORY" --release-id "$RELEASE_ID" --output checksum.txt
          build/xlabuild release upload --release-id "$RELEASE_ID" --strict --clobber checksum.txt
          build/xlabuild release status --release-id "$RELEASE_ID"
      - name: Attest every asset
        if: vars.XLABUILD_ATTEST != 'false'
        uses: actions/attest@v4
        with:
          subject-checksums: checksum.txt
      # An immutable release cannot be mended, so publishing unseen is a choice.
      - name: Publish
        if: vars.XLABUILD_PUBLISH == 'true'
        env:
          GITHUB_TOKEN: ${{ github.token }}
        run: build/xlabuild release publish --release-id "$RELEASE_ID"
