name: xlabuild
description: Install xlabuild, verified, and run a command with it if you like

inputs:
  version:
    description: A released version such as 0.1.0, or "source" to build this ref. By default, this ref's release if it has one, or else its source
    default: ""
  sha256:
    description: The program's checksum on this runner's platform, to verify in place of the release's list
    default: ""
  args:
    description: A command to run, without the word "xlabuild". Quotes group words, and nothing is expanded
    default: ""
  repository:
    description: Whose releases to install from. By default, this action's repository
    default: ""

outputs:
  path:
    description: The program, which is also put on PATH
    value: ${{ steps.install.outputs.path }}
  stdout:
    description: What the command printed, such as an archive's path
    value: ${{ steps.run.outputs.stdout }}

runs:
  using: composite
  steps:
    - name: Install xlabuild
      id: install
      shell: bash
      env:
        VERSION: ${{ inputs.version }}
        SHA256: ${{ inputs.sha256 }}
        REPOSITORY: ${{ inputs.repository || github.action_repository }}
        REF: ${{ github.action_ref }}
      run: '"$GITHUB_ACTION_PATH/.github/scripts/action.sh" install'
    - name: Run xlabuild
      id: run
      if: inputs.args != ''
      shell: bash
      env:
        ARGS: ${{ inputs.args }}
        PROGRAM: ${{ steps.install.outputs.path }}
      run: exec "$GITHUB_ACTION_PATH/.github/scripts/action.sh" run
