# Builds for five hours at most. It uploads the archive, or leaves its caches for the next job.
name: Release slice

on:
  workflow_call:
    inputs:
      job:
        description: One entry of the matrix that xlabuild prints, as JSON
        type: string
        required: true
      release-id:
        description: The draft to upload to
        type: string
        required: true
      last:
        description: No job follows, so running out of time is a failure
        type: boolean
        default: false
    secrets:
      XLABUILD_REMOTE_TOKEN:
        required: false
    outputs:
      unfinished:
        description: The time ran out, and another job should go on
        value: ${{ jobs.build.outputs.unfinished }}

permissions:
  contents: write

defaults:
  run:
    shell: bash

jobs:
  build:
    runs-on: ${{ fromJSON(inputs.job).runner }}
    timeout-minutes: 360
    outputs:
      unfinished: ${{ steps.build.outputs.unfinished }}
    env:
      TARGET: ${{ fromJSON(inputs.job).target }}
      COMMAND: ${{ fromJSON(inputs.job).command }}
      XCODE: ${{ fromJSON(inputs.job).xcode }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - name: Free disk space
        if: runner.os == 'Linux' && runner.environment == 'github-hosted'
        run: sudo rm -rf /opt/hostedtoolcache /usr/share/dotnet /usr/local/lib/android /usr/local/.ghcup
      - name: Select Xcode
        if: runner.os == 'macOS' && env.XCODE != ''
        run: sudo xcode-select --switch "/Applications/Xcode_$XCODE.app"
      - run: ./dev build

      # A pattern, unlike a name, may match nothing, as it does in the first job.
      - uses: actions/download-artifact@v8
        with:
          pattern: caches-${{ env.TARGET }}
          merge-multiple: true
          path: ${{ runner.temp }}
      - name: Unpack the caches
        id: unpack
        run: |
          mkdir -p "$RUNNER_TEMP/cache"
          if [[ -f $RUNNER_TEMP/caches.tar ]]; then
            tar -xf "$RUNNER_TEMP/caches.tar" -C "$RUNNER_TEMP/cache"
            rm "$RUNNER_TEMP/caches.tar"
          fi

      - name: Build
        id: build
        timeout-minutes: 320
        env:
          LAST: ${{ inputs.last }}
          XLABUILD_REMOTE_CACHE: ${{ vars.XLABUILD_REMOTE_CACHE }}
          XLABUILD_REMOTE_TOKEN: ${{ secrets.XLABUILD_REMOTE_TOKEN }}
        run: |
          status=0
          archive=$(build/xlabuild "$COMMAND" "$TARGET" --cache-dir "$RUNNER_TEMP/cache" --time-limit 5h) || status=$?
          if [[ $status == 75 && $LAST != true ]]; then
            echo "unfinished=true" >> "$GITHUB_OUTPUT"
            exit 0
          fi
          echo "archive=$archive" >> "$GITHUB_OUTPUT"
          exit "$status"
      - name: Upload the archive
        id: upload
        if: steps.build.outputs.archive != ''
        env:
          ARCHIVE: ${{ steps.build.outputs.archive }}
          GITHUB_TOKEN: ${{ github.token }}
          RELEASE_ID: ${{ inputs.release-id }}
        run: build/xlabuild release upload --release-id "$RELEASE_ID" --strict --clobber "$ARCHIVE"

      # Also after a failure, so that running the job again compiles nothing twice.
      - name: Pack the caches
        id: pack
        if: ${{ !cancelled() && steps.unpack.outcome == 'success' && steps.upload.outcome != 'success' }}
        run: |
          cd "$RUNNER_TEMP/cache"
          shopt -s nullglob
          for folder in work toolchains/*/output; do
            if [[ -d $folder ]]; then
              chmod -R u+w "$folder"
              rm -rf "$folder"
            fi
          done
          tar -cf "$RUNNER_TEMP/caches.tar" .
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() && steps.pack.outcome == 'success' }}
        with:
          name: caches-${{ env.TARGET }}
          path: ${{ runner.temp }}/caches.tar
          overwrite: true
          compression-level: 1
          retention-days: 3
      - name: Keep the log, and the archive if there is one
        uses: actions/upload-artifact@v7
        if: failure()
        with:
          name: failed-${{ env.TARGET }}
          path: |
            builds/output
            ${{ steps.build.outputs.archive }}
          overwrite: true
          compression-level: 0
          retention-days: 14
