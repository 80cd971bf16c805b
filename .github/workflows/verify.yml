# In a repository of your own, set the variables FIXTUREGEN_PACKAGE and FIXTUREGEN_ROOT. See docs/ci.md.
name: Verify fixtures

on: [push, pull_request]

permissions:
  contents: read

env:
  PACKAGE: ${{ vars.FIXTUREGEN_PACKAGE || '.' }}
  ROOT: ${{ vars.FIXTUREGEN_ROOT || '.' }}

jobs:
  verify:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with: {python-version: "3.12"}
      - run: pip install "$PACKAGE"
      - name: Verify
        run: fixturegen verify --root "$ROOT"
