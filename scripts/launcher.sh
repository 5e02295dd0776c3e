#!/bin/sh
# The `sheaf` command of a packaged app: the CLI, on the Node inside Electron. Link it into a folder on your PATH.
self=$0
while [ -L "$self" ]; do
  target=$(readlink "$self")
  case $target in
    /*) self=$target ;;
    *) self=$(dirname "$self")/$target ;;
  esac
done
here=$(CDPATH='' cd -P "$(dirname "$self")" && pwd)
export ELECTRON_RUN_AS_NODE=1
if [ -x "$here/sheaf-app" ]; then
  exec "$here/sheaf-app" "$here/resources/app/out/main/cli.js" "$@"
fi
exec "$here/../MacOS/Sheaf" "$here/app/out/main/cli.js" "$@"
