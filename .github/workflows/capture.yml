# In a repository of your own, set the variables FIXTUREGEN_PACKAGE and FIXTUREGEN_ROOT. See docs/ci.md.
name: Capture fixtures

on:
  schedule:
    - cron: "17 5 * * *"
  workflow_dispatch:
    inputs:
      versions:
        description: Versions with spaces between, or `missing` for the releases that are newer than the root's
        default: missing
        required: true
      modules:
        description: Modules with spaces between, or `all`
        default: all
        required: true
      provider:
        description: local has every release on its first day; kind must wait for a node image
        type: choice
        options: [local, kind]
        default: local

permissions:
  contents: read

concurrency: fixturegen-capture-${{ github.event_name }}

env:
  PACKAGE: ${{ vars.FIXTUREGEN_PACKAGE || '.' }}
  ROOT: ${{ vars.FIXTUREGEN_ROOT || '.' }}
  VERSIONS: ${{ inputs.versions || 'missing' }}
  MODULES: ${{ inputs.modules || 'all' }}
  PROVIDER: ${{ inputs.provider || 'local' }}

jobs:
  plan:
    runs-on: ubuntu-latest
    outputs:
      versions: ${{ steps.plan.outputs.versions }}
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with: {python-version: "3.12"}
      - run: pip install "$PACKAGE"
      - name: Plan
        id: plan
        run: |
          versions=$(fixturegen ci plan --root "$ROOT" -- "$VERSIONS")
          echo "versions=$versions" >> "$GITHUB_OUTPUT"

  capture:
    needs: plan
    if: needs.plan.outputs.versions != '[]'
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        version: ${{ fromJSON(needs.plan.outputs.versions) }}
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with: {python-version: "3.12"}
      - run: pip install "$PACKAGE"
      - run: sudo apt-get update && sudo apt-get install --yes busybox-static containernetworking-plugins
      - name: Capture
        env:
          VERSION: ${{ matrix.version }}
        # The local provider's kubelet needs root.
        run: |
          sudo --preserve-env env "PATH=$PATH" "FIXTUREGEN_CACHE=${FIXTUREGEN_CACHE:-$RUNNER_TEMP/cache}" \
            fixturegen ci capture --root "$ROOT" --modules "$MODULES" --provider "$PROVIDER" \
            --output "$RUNNER_TEMP/versions" -- "$VERSION"
      - uses: actions/upload-artifact@v7
        with:
          name: version-${{ matrix.version }}
          path: ${{ runner.temp }}/versions
          if-no-files-found: error
      - if: failure()
        run: sudo chown --recursive "$USER" "$RUNNER_TEMP/cache/logs"
      - if: failure()
        uses: actions/upload-artifact@v7
        with:
          name: logs-${{ matrix.version }}
          path: ${{ runner.temp }}/cache/logs

  propose:
    needs: capture
    if: ${{ !cancelled() && needs.capture.result != 'skipped' }}
    runs-on: ubuntu-latest
    permissions:
      contents: write
      pull-requests: write
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with: {python-version: "3.12"}
      - run: pip install "$PACKAGE"
      - uses: actions/download-artifact@v8
        with:
          pattern: version-*
          path: ${{ runner.temp }}/versions
          merge-multiple: true
      - name: Gather
        run: |
          fixturegen ci gather --root "$ROOT" --skip-broken --output "$RUNNER_TEMP/result" \
            "$RUNNER_TEMP"/versions/*.zip
          cat "$RUNNER_TEMP/result/changes.md" >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v7
        with:
          name: fixtures
          path: ${{ runner.temp }}/result
      - name: Open the pull request
        if: github.event_name == 'schedule'
        env:
          GH_TOKEN: ${{ github.token }}
        # A branch with a pull request is left alone. One with none is from a run that failed half-way.
        # That branch gets today's capture, which the text describes, unless someone has worked on it.
        run: |
          bot='github-actions[bot]'
          title=$(cat "$RUNNER_TEMP/result/title.txt")
          branch=fixturegen/${title##* }
          found=$(git ls-remote origin "refs/heads/$branch")
          tip=${found%%[[:space:]]*}
          committer=$bot
          if [[ -n $tip ]]; then
            proposed=$(gh pr list --head "$branch" --state all --json url,isCrossRepository \
              --jq '.[] | select(.isCrossRepository | not) | .url')
            if [[ -n $proposed ]]; then
              echo "It has been proposed already: $proposed"
              exit 0
            fi
            git fetch --quiet origin "refs/heads/$branch"
            committer=$(git log -1 --format=%cn "$tip")
          fi
          if [[ $committer == "$bot" ]]; then
            git switch --force-create "$branch"
            git -c user.name="$bot" -c user.email="$bot@users.noreply.github.com" commit --quiet --message "$title"
            git push --force-with-lease="$branch:$tip" origin "$branch"
          fi
          gh pr create --head "$branch" --title "$title" --body-file "$RUNNER_TEMP/result/changes.md"
      - name: Verify
        run: fixturegen verify --root "$ROOT"
