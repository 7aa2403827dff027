# From a pushed tag to a release of a recipe's archives, in the repository that calls this. See docs/releasing.md.
name: Archives

on:
  workflow_call:
    inputs:
      recipe:
        description: A built-in recipe, or the path of one in your repository (default xlabuild.json, else the built-in default)
        type: string
        default: ""
      targets:
        description: The targets to release, between commas (default those that the recipe lists, or with gfx its ROCm target)
        type: string
        default: ""
      gfx:
        description: AMD GPU targets to build ROCm for, such as gfx1100
        type: string
        default: ""
      rocm-version:
        description: The ROCm version of the machines that will load the archive (default the recipe's)
        type: string
        default: ""
      shards:
        description: The jobs that share the compiles of each archive. 0 chooses from 4 to 16
        type: number
        default: 0
      publish:
        description: Publish the release once it is whole, and do not leave it as a draft
        type: boolean
        default: false
    secrets:
      XLABUILD_REMOTE_TOKEN:
        description: For the Bazel remote cache that the variable XLABUILD_REMOTE_CACHE names
        required: false
    outputs:
      release-id:
        description: The release's id
        value: ${{ jobs.plan.outputs.release-id }}

permissions: {}

concurrency:
  group: xlabuild-archives-${{ github.ref }}

defaults:
  run:
    shell: bash

jobs:
  # Refuses all that can be refused without compiling.
  plan:
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    permissions:
      contents: write
    outputs:
      archives: ${{ steps.plan.outputs.archives }}
      shards: ${{ steps.plan.outputs.shards }}
      release-id: ${{ steps.draft.outputs.release-id }}
    steps:
      - &check-out-caller
        uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          path: repository
          persist-credentials: false
      - &check-out-xlabuild
        name: Check out this workflow's own commit
        uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          repository: ${{ job.workflow_repository }}
          ref: ${{ job.workflow_sha }}
          path: xlabuild
          persist-credentials: false
      - &install
        uses: ./xlabuild
        with:
          repository: ${{ job.workflow_repository }}
      - &read-inputs
        name: Read the inputs
        env:
          RECIPE: ${{ inputs.recipe }}
          TARGETS: ${{ inputs.targets }}
          GFX: ${{ inputs.gfx }}
          ROCM: ${{ inputs.rocm-version }}
        run: xlabuild/.github/scripts/archives.sh recipe
      - name: Check the tag, and list the jobs
        id: plan
        env:
          SHARDS: ${{ inputs.shards }}
        run: xlabuild/.github/scripts/archives.sh plan
      - name: Make the draft
        id: draft
        env:
          GITHUB_TOKEN: ${{ github.token }}
        run: xlabuild/.github/scripts/archives.sh draft
      - name: Warn of attestations
        if: github.event.repository.private && vars.XLABUILD_ATTEST == ''
        run: echo "::warning::A private repository can attest only on Enterprise Cloud. Elsewhere, set the variable XLABUILD_ATTEST to false before the last job."

  # This job and the next only fill caches, so the release goes on without one that fails.
  generators:
    name: ${{ matrix.target }} generators
    needs: plan
    continue-on-error: true
    strategy:
      fail-fast: false
      max-parallel: 20
      matrix: ${{ fromJSON(needs.plan.outputs.archives) }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 360
    permissions:
      contents: read
    env:
      PART: generators
      PACKS_OF: generators
    steps: &build
      - *check-out-caller
      - *check-out-xlabuild
      - name: Make room
        if: runner.os == 'Linux' && runner.environment == 'github-hosted'
        run: xlabuild/.github/scripts/archives.sh make_room
      - name: Select Xcode
        if: runner.os == 'macOS' && matrix.xcode != ''
        env:
          XCODE: ${{ matrix.xcode }}
        run: sudo xcode-select --switch "/Applications/Xcode_$XCODE.app"
      - *install
      - *read-inputs
      # A pattern, unlike a name, may match nothing. It also finds what an earlier attempt at this job left.
      - name: Download the packs of earlier jobs
        uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        continue-on-error: true
        timeout-minutes: 15
        with:
          pattern: packs.${{ matrix.target }}.${{ env.PACKS_OF }}.*
          merge-multiple: true
          digest-mismatch: warn
          path: ${{ runner.temp }}/packs
      - name: Import them
        run: xlabuild/.github/scripts/archives.sh import
      - name: Build
        id: build
        timeout-minutes: 320
        env:
          JOB: ${{ toJSON(matrix) }}
          TARGET: ${{ matrix.target }}
          COMMAND: ${{ matrix.command }}
          SHARDS: ${{ matrix.shards }}
          GITHUB_TOKEN: ${{ github.token }}
          XLABUILD_REMOTE_CACHE: ${{ vars.XLABUILD_REMOTE_CACHE }}
          # An environment, which zizmor asks for, would have to exist in every caller's repository.
          XLABUILD_REMOTE_TOKEN: ${{ secrets.XLABUILD_REMOTE_TOKEN }} # zizmor: ignore[secrets-outside-env]
        run: xlabuild/.github/scripts/archives.sh build
      - name: Ask for another job
        uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        if: steps.build.outputs.result == 'unfinished'
        with:
          name: unfinished.${{ matrix.target }}
          path: ${{ runner.temp }}/unfinished
          if-no-files-found: error
          overwrite: true
          retention-days: 3
      - name: Upload the archive and its packs
        id: upload
        if: steps.build.outputs.archive != ''
        env:
          ARCHIVE: ${{ steps.build.outputs.archive }}
          TARGET: ${{ matrix.target }}
          GITHUB_TOKEN: ${{ github.token }}
          RELEASE_ID: ${{ needs.plan.outputs.release-id }}
        run: xlabuild/.github/scripts/archives.sh upload
      # Also after a failure, so that no job compiles any of it again.
      - name: Export what this job compiled
        id: export
        if: ${{ !cancelled() && steps.build.outcome != 'skipped' && steps.upload.outcome != 'success' }}
        continue-on-error: true
        run: xlabuild/.github/scripts/archives.sh export
      - name: Hand it on
        uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        if: ${{ !cancelled() && steps.export.outcome == 'success' }}
        continue-on-error: true
        with:
          name: packs.${{ matrix.target }}.${{ env.PART }}.${{ github.run_attempt }}
          path: ${{ runner.temp }}/export
          compression-level: 0
          retention-days: 3
      - name: Keep the log, and the archive if there is one
        uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        if: ${{ failure() || steps.build.outputs.result != 'built' }}
        continue-on-error: true
        with:
          name: failed-${{ matrix.target }}-${{ env.PART }}
          path: ${{ runner.temp }}/output
          overwrite: true
          compression-level: 0
          retention-days: 14

  # From here on each job states its condition, because the default one fails after any job that was skipped.
  shard:
    name: ${{ matrix.target }} ${{ matrix.shard }}/${{ matrix.shards }}
    needs: [plan, generators]
    if: ${{ !cancelled() && needs.plan.result == 'success' }}
    continue-on-error: true
    strategy:
      fail-fast: false
      max-parallel: 20
      matrix: ${{ fromJSON(needs.plan.outputs.shards) }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 360
    permissions:
      contents: read
    env:
      PART: ${{ matrix.shard }}
      PACKS_OF: "{generators,${{ matrix.shard }}}"
    steps: *build

  archive:
    name: ${{ matrix.target }}
    needs: [plan, shard]
    if: ${{ !cancelled() && needs.plan.result == 'success' }}
    strategy:
      fail-fast: false
      max-parallel: 20
      matrix: ${{ fromJSON(needs.plan.outputs.archives) }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 360
    permissions:
      contents: write
    env:
      PART: archive
      PACKS_OF: "*"
    steps: *build

  # The jobs of a matrix share one set of outputs, so those that ran out of time or disk each left an artifact.
  unfinished:
    needs: [plan, archive]
    if: ${{ !cancelled() && needs.plan.result == 'success' }}
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: read
    outputs:
      archives: ${{ steps.list.outputs.archives }}
    steps:
      - *check-out-xlabuild
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          pattern: unfinished.*
          merge-multiple: true
          path: ${{ runner.temp }}/unfinished
      - name: List the archives that need another job
        id: list
        run: xlabuild/.github/scripts/archives.sh unfinished

  resume:
    name: ${{ matrix.target }} resumed
    needs: [plan, unfinished]
    if: ${{ !cancelled() && needs.unfinished.result == 'success' && needs.unfinished.outputs.archives != '' }}
    strategy:
      fail-fast: false
      max-parallel: 20
      matrix: ${{ fromJSON(needs.unfinished.outputs.archives) }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 360
    permissions:
      contents: write
    env:
      PART: resume
      PACKS_OF: "*"
    steps: *build

  # The draft may hold an earlier run's archives, so being whole is not enough: this run's jobs must have succeeded.
  finish:
    needs: [plan, archive, unfinished, resume]
    if: >-
      ${{ !cancelled() && needs.archive.result == 'success' && needs.unfinished.result == 'success'
          && (needs.unfinished.outputs.archives == '' || needs.resume.result == 'success') }}
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    permissions:
      contents: write
      id-token: write
      attestations: write
    env:
      RELEASE_ID: ${{ needs.plan.outputs.release-id }}
    steps:
      - *check-out-caller
      - *check-out-xlabuild
      - *install
      - *read-inputs
      - name: Check the draft and write its checksums
        env:
          GITHUB_TOKEN: ${{ github.token }}
        run: xlabuild/.github/scripts/archives.sh checksums
      - name: Attest every asset
        if: vars.XLABUILD_ATTEST != 'false'
        uses: actions/attest@1e69f48acb82d1966a394da916b4c1698aa569d6 # v4.2.2
        with:
          subject-checksums: ${{ runner.temp }}/checksum.txt
      # An immutable release cannot be mended, so publishing unseen is a choice.
      - name: Publish
        if: inputs.publish || vars.XLABUILD_PUBLISH == 'true'
        env:
          GITHUB_TOKEN: ${{ github.token }}
        run: xlabuild/.github/scripts/archives.sh publish
