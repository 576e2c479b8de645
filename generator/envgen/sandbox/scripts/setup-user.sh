#!/bin/bash
# setup-user UID:GID [FOLDER...]
# As root, makes a new container fit for that user, who gets the work volume and each FOLDER.
set -e
user=$1 uid=${1%:*} gid=${1#*:}
shift
state=/work/.envgen

if [ "$uid" != 0 ]; then
  accounts=$(</etc/passwd)
  printf 'user:x:%s::%s:/bin/bash\n%s\n' "$user" $state/home "$accounts" >/etc/passwd
fi
[[ $(</etc/group) == *":x:$gid:"* ]] || echo "user:x:$gid:" >>/etc/group
printf '[safe]\n\tdirectory = *\n[include]\n\tpath = /envgen/run/gitconfig\n' >>/etc/gitconfig
echo "127.0.0.1 $HOSTNAME" >>/etc/hosts || true # MPI looks its own host up
echo '. /envgen/paths' >/etc/profile.d/zz-envgen.sh

mkdir -p $state/{home,run} /envgen/run
chown "$user" /work $state $state/{home,run} /envgen/run "$@"
. /envgen/setup-compilers

if [ -e /envgen/authority.pem ]; then # CMake and wget read no variable for it
  for bundle in /etc/ssl/certs/ca-certificates.crt /opt/*/ssl/cacert.pem; do
    [ ! -w "$bundle" ] || cat /envgen/authority.pem >>"$bundle"
  done
fi
if [ -e /envgen/authority.p12 ]; then
  printf 'startup --host_jvm_args=-Djavax.net.ssl.trustStore%s\n' \
    =/envgen/authority.p12 Password=changeit Type=PKCS12 >>/etc/bazel.bazelrc
fi

if [ -e /envgen/cuda-stub ]; then
  rm -f "$(</envgen/cuda-stub)"
  ldconfig
fi
