#!/bin/bash
# setup-user UID:GID [DIRECTORY...]
# As root, makes a new container fit for that user, who gets the work volume and each DIRECTORY.
set -e
. /envgen/settings
user=$1 uid=${1%:*} gid=${1#*:}
shift
state=/work/.envgen

if [ "$uid" != 0 ]; then
  accounts=$(</etc/passwd)
  printf 'user:x:%s::%s:/bin/bash\n%s\n' "$user" $state/home "$accounts" >/etc/passwd
fi
[[ $(</etc/group) == *":x:$gid:"* ]] || echo "user:x:$gid:" >>/etc/group
printf '[safe]\n\tdirectory = *\n[include]\n\tpath = /envgen/run/gitconfig\n' >>/etc/gitconfig
if [ -n "$envgen_recording" ]; then # tells downloads/git_usage.py which refs were used
  printf '[trace2]\n\teventTarget = %s\n\teventBrief = true\n\tconfigParams = remote.*.url\n' \
    $state/run/git-trace >>/etc/gitconfig
fi
echo "127.0.0.1 $HOSTNAME" >>/etc/hosts || true # MPI looks its own host up
echo '. /envgen/paths' >/etc/profile.d/zz-envgen.sh

mkdir -p $state/{home,run} /envgen/run
chown "$user" /work $state $state/{home,run} /envgen/run "$@"
/envgen/setup-watcher
/envgen/trim-cache
# A hit in a project's own ccache would keep a compilation from the watcher, which has a cache too.
echo 'disable = true' >/etc/ccache.conf

if [ -n "$envgen_relayed" ]; then # CMake and wget read no variable for it
  for bundle in /etc/ssl/certs/ca-certificates.crt /opt/*/ssl/cacert.pem; do
    [ ! -w "$bundle" ] || cat /envgen/authority.pem >>"$bundle"
  done
fi
for hook in /envgen/systems/*/setup-container; do
  [ ! -e "$hook" ] || "$hook" "$uid"
done

if [ -n "$envgen_cuda_stub" ]; then
  rm -f "$envgen_cuda_stub"
  ldconfig
fi
