#!/usr/bin/env bash
# Which of the planted bugs the programs and inputs of a default suite catch.
# Each planted pass stands for a device that has that bug.
set -eu
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
tool=$root/build/bin/tosafuzz-planted
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

"$tool" suite export --out "$scratch/suite"
caught=0
all=0
for bug in $("$tool" --list-planted); do
  all=$((all + 1))
  # The check ends when grep has closed the pipe.
  if "$tool" check "$scratch"/suite/*/case.cbor --passes "planted-$bug" --json 2>/dev/null |
    grep -q "\"pattern\":\"$bug\""; then
    caught=$((caught + 1))
  else
    echo "missed $bug"
  fi
done
echo "The suite catches $caught of $all planted bugs."
