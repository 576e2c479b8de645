#!/bin/bash
# After the last step: runs the build systems' hooks, and prints `unread`.
for hook in /envgen/systems/*/after-steps; do
  [ ! -e "$hook" ] || "$hook" >/dev/null 2>&1
done
exec /envgen/unread
