#!/bin/bash
# shell-entrypoint UID:GID GROUPS ROOT BUILD COMMAND...
# The first process of `shell` and `run`. With ROOT set, the command keeps root's rights.
. /envgen/settings
user=$1 groups=$2 root=$3 build=$4
shift 4
if [ -n "$envgen_source_link" ]; then # the source is a subdirectory of the mounted repository
  [ -L /work/source ] || rm -df /work/source
  ln -sfT "$envgen_source_link" /work/source || exit
fi
/envgen/setup-user "$user" ${build:+"$build"} || exit
if [ -n "$envgen_relayed" ]; then # the host starts the relay once this container runs
  for _ in {1..3000}; do
    [ ! -e /envgen/run/port ] || break
    sleep 0.02
  done
fi

if [ "$user" = 0:0 ]; then
  exec /envgen/with-env "$@"
elif [ -z "$root" ]; then
  chown "$user" /proc/$$/fd/{0,1,2} 2>/dev/null # or /dev/stderr could not be opened
  exec chroot --userspec="$user" --groups="$groups" --skip-chdir / /envgen/with-env "$@"
fi
touch /envgen/began
/envgen/with-env "$@"
status=$?
shopt -s nullglob
find /work /envgen-git/*/git -user 0 -cnewer /envgen/began -exec chown -h "$user" {} +
exit $status
