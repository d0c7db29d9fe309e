# Replays the regression corpus on each change, and fuzzes in shards each night.
# docs/clusters.md says how to adapt it to your own compiler.
name: tosafuzz

on:
  push:
    branches: [main]
  pull_request:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: tosafuzz-${{ github.event_name }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

defaults:
  run:
    shell: bash

env:
  DEBIAN_FRONTEND: noninteractive

jobs:
  replay:
    runs-on: ubuntu-latest
    container: debian:bookworm
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
      - name: Build the package
        run: |
          apt-get update -qq
          apt-get install -y -qq dpkg-dev file
          ./dev build tosafuzz
          ./dev build package
      - uses: actions/upload-artifact@v6
        with:
          name: package
          path: build/*.deb
          if-no-files-found: error
      - name: Replay the regression corpus
        run: |
          status=0
          build/bin/tosafuzz replay --junit replay.xml | tee replay.txt || status=$?
          sed -e '/^still /d' -e 's/^/    /' replay.txt >>"$GITHUB_STEP_SUMMARY"
          exit "$status"
      - uses: actions/upload-artifact@v6
        if: ${{ !cancelled() }}
        with:
          name: replay-junit
          path: replay.xml

  fuzz:
    if: ${{ !cancelled() && (github.event_name == 'schedule' || github.event_name == 'workflow_dispatch') }}
    needs: replay
    runs-on: ubuntu-latest
    container: debian:bookworm
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/download-artifact@v7
        with:
          name: package
      - run: apt-get update -qq && apt-get install -y -qq ./*.deb
      - name: Resume from last night's merged campaign
        uses: actions/cache/restore@v5
        with:
          path: campaign
          key: campaign-${{ github.run_id }}
          restore-keys: campaign-
      - name: Fuzz
        # The merge decides whether the findings turn the run red.
        run: tosafuzz fuzz --out campaign --time 1h --jobs 0 --fail-on none
      - name: Pack the shard
        if: ${{ !cancelled() }}
        run: tar -czf shard-${{ matrix.shard }}.tar.gz campaign
      - uses: actions/upload-artifact@v6
        if: ${{ !cancelled() }}
        with:
          name: shard-${{ matrix.shard }}
          path: shard-${{ matrix.shard }}.tar.gz
          retention-days: 2

  merge:
    if: ${{ !cancelled() && needs.fuzz.result != 'skipped' }}
    needs: fuzz
    runs-on: ubuntu-latest
    container: debian:bookworm
    timeout-minutes: 30
    steps:
      - uses: actions/download-artifact@v7
        with:
          merge-multiple: true
      - run: apt-get update -qq && apt-get install -y -qq ./*.deb
      - name: Merge the shards
        run: |
          for shard in shard-*.tar.gz; do
            tar -xzf "$shard" --one-top-level
          done
          # After status 3 the campaign is whole, and worth keeping. The last
          # step turns the job red.
          tosafuzz merge shard-*/campaign --out campaign || (($? == 3))
          tosafuzz report campaign --markdown >>"$GITHUB_STEP_SUMMARY" || (($? == 3))
          # An artifact keeps no file modes, and each repro.sh must stay runnable.
          tar -czf findings.tar.gz -C campaign findings
      - uses: actions/cache/save@v5
        with:
          path: campaign
          key: campaign-${{ github.run_id }}-${{ github.run_attempt }}
      - uses: actions/upload-artifact@v6
        with:
          name: report
          path: |
            campaign/report.html
            findings.tar.gz
      - name: Fail on new findings, and on what could not be checked
        # Merging again changes nothing.
        run: >-
          tosafuzz merge shard-*/campaign --out campaign --fail-on
          miscompile,crash,hang,invalid-ir,rejects-valid,accepts-invalid,shape-inference
