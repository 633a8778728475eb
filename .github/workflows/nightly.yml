name: Nightly

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions:
  contents: read

concurrency: nightly

jobs:
  nightly:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    container: debian:12
    timeout-minutes: 120
    steps:
      - run: |
          apt-get update && apt-get install --yes --no-install-recommends ca-certificates git
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: actions/checkout@v4
      - uses: actions/cache/restore@v4
        with:
          path: build/nightly
          key: nightly-${{ runner.arch }}-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: nightly-${{ runner.arch }}-
      - run: scripts/nightly build/nightly
      # A night with a regression fails the step above, and belongs in the history all the same.
      - if: ${{ !cancelled() }}
        uses: actions/cache/save@v4
        with:
          path: build/nightly
          key: nightly-${{ runner.arch }}-${{ github.run_id }}-${{ github.run_attempt }}
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: nightly-${{ runner.arch }}
          path: build/nightly
