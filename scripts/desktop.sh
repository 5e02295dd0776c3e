#!/bin/sh
# Runs a command on a private Linux desktop: its own display, session bus and notification daemon.
# Other systems have only the real one.
[ "$(uname)" = Linux ] || exec "$@"
if [ "$1" != --inside ]; then
  exec xvfb-run -a -s '-screen 0 1600x1000x24' dbus-run-session -- sh "$0" --inside "$@"
fi
shift
unset WAYLAND_DISPLAY
export XDG_SESSION_TYPE=x11
dunst >/dev/null 2>&1 &
daemon=$!
trap 'kill "$daemon" 2>/dev/null' EXIT
"$@"
