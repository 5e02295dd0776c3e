#!/bin/sh
# What a person would write without Sheaf. Run in the repository, with a scratch folder and the edit as arguments.
set -eu
export WORK="$1" EDIT="$2"
ls packages | xargs -P8 -I{} sh -euc '
  export SHEAF_DIR="packages/$1"
  # Worktree commands that run at the same moment now and then trip over each other.
  again() { "$@" || "$@" || "$@"; }
  again git worktree add -q -B "by-hand/$1" "$WORK/$1" main
  (cd "$WORK/$1" && sh -c "$EDIT" && sh -c "exit 0" && git commit -qam "Change $1")
  again git worktree remove "$WORK/$1"
' sh {}
git worktree add -q -b by-hand-all "$WORK/all" main
for id in $(ls packages); do git -C "$WORK/all" merge -q --no-edit "by-hand/$id"; done
git worktree remove "$WORK/all"
