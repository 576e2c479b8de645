#!/bin/bash
# receive UID:GID TOKEN [afresh]
# As root, takes /work/.envgen/TOKEN/source into the work tree. Only ccache outlasts `afresh`.
set -e -o pipefail
shopt -s dotglob extglob nullglob
user=$1 token=$2 state=/work/.envgen
incoming=$state/$token

rm -f $state/copied
if [ "$3" ]; then
  old=(/work/!(.envgen) "$state"/!(ccache|"$token"))
  rm -rf "${old[@]}" 2>/dev/null || { chmod -R u+rwX /work && rm -rf "${old[@]}"; }
  mkdir $state/home
  chown -hR "$user" $state/home "$incoming"
  mv "$incoming/source" /work/source
else
  cd /work/source
  xargs -0 -r rm -rf -- <"$incoming/remove"
  chown -hR "$user" "$incoming"
  find "$incoming/source" -exec touch -h {} + # by this machine's clock, as the build's files are
  cp -al "$incoming/source/." .
fi
rm -rf "$incoming"
echo "$token" >$state/copied
