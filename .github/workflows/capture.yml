name: Capture fixtures

on:
  workflow_dispatch:
    inputs:
      versions:
        description: A JSON list of quoted versions
        default: '["1.35", "1.36"]'
        required: true
      modules:
        description: Modules to capture, with spaces between; empty for all
        default: scheduler kubelet

permissions:
  contents: read

jobs:
  capture:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        version: ${{ fromJSON(inputs.versions) }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with: {python-version: "3.12"}
      - run: pip install .
      - name: Capture on kind
        env:
          VERSION: ${{ matrix.version }}
          MODULES: ${{ inputs.modules }}
        # Exit code 1 means that the files are stored and there are findings. The last job reports those.
        run: |
          read -ra modules <<< "$MODULES"
          fixturegen capture --provider kind "${modules[@]/#/--module=}" -- "$VERSION" || [ $? = 1 ]
      - name: Pack this version's files
        run: |
          git ls-files -z --modified --others -- '*/_meta/test/*' '_meta/captures/*' |
            tar --create --null --files-from=- --file="$RUNNER_TEMP/fixtures.tar"
      - uses: actions/upload-artifact@v4
        with:
          name: version-${{ matrix.version }}
          path: ${{ runner.temp }}/fixtures.tar
      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: logs-${{ matrix.version }}
          path: ~/.cache/fixturegen/logs
          include-hidden-files: true

  gather:
    needs: capture
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with: {python-version: "3.12"}
      - run: pip install .
      - uses: actions/download-artifact@v4
        with:
          pattern: version-*
          path: ${{ runner.temp }}/versions
      - name: Put the versions together
        run: |
          mkdir "$RUNNER_TEMP/result"
          for archive in "$RUNNER_TEMP"/versions/*/fixtures.tar; do
            tar --extract --file="$archive"
          done
          fixturegen verify --data || [ $? = 1 ]
          git add --all
          git diff --cached --binary > "$RUNNER_TEMP/result/fixtures.patch"
      - name: Say what changed
        run: |
          for folder in "$RUNNER_TEMP"/versions/version-*; do
            fixturegen diff previous "${folder##*/version-}" --format markdown || true
          done | tee "$RUNNER_TEMP/result/changes.md" >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        with:
          name: fixtures
          path: ${{ runner.temp }}/result
      - run: fixturegen verify
