# Builds one archive in up to three jobs, because a hosted job ends after six hours.
name: Release archive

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
    secrets:
      XLABUILD_REMOTE_TOKEN:
        required: false

permissions:
  contents: write

jobs:
  first:
    uses: ./.github/workflows/release-slice.yml
    with:
      job: ${{ inputs.job }}
      release-id: ${{ inputs.release-id }}
    secrets:
      XLABUILD_REMOTE_TOKEN: ${{ secrets.XLABUILD_REMOTE_TOKEN }}

  second:
    needs: first
    if: needs.first.outputs.unfinished == 'true'
    uses: ./.github/workflows/release-slice.yml
    with:
      job: ${{ inputs.job }}
      release-id: ${{ inputs.release-id }}
    secrets:
      XLABUILD_REMOTE_TOKEN: ${{ secrets.XLABUILD_REMOTE_TOKEN }}

  third:
    needs: second
    if: needs.second.outputs.unfinished == 'true'
    uses: ./.github/workflows/release-slice.yml
    with:
      job: ${{ inputs.job }}
      release-id: ${{ inputs.release-id }}
      last: true
    secrets:
      XLABUILD_REMOTE_TOKEN: ${{ secrets.XLABUILD_REMOTE_TOKEN }}
