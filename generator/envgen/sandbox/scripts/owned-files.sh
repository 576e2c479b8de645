#!/bin/bash
# owned-files KIND PLACE NAME...
# Prints the files that some packages put in the image, each also with no link in its path.
# A package is often split, so those that come from the same source count with it.
# KIND is apt, target, conda, pip or source. PLACE is the prefix or the sysroot.
# shellcheck disable=SC2016 # dpkg-query reads the ${...}
export PATH=/usr/bin:/bin LC_ALL=C
unset LD_LIBRARY_PATH
shopt -s nullglob
kind=$1 place=$2
shift 2
lists=/var/lib/envgen

# Debian's python3 and its like only depend on the real package, whose name starts with theirs.
of_apt() {
  local name sources
  sources=$(for name in "${@%:*}"; do
    {
      echo "$name"
      dpkg-query -Wf '${Depends}\n' "$name" | grep -o '[a-z0-9][^ ,:]*' | grep -F "$name."
    } | xargs dpkg-query -Wf '${source:Package}\n'
  done)
  dpkg-query -Wf '${source:Package} ${binary:Package}\n' | while read -r source name; do
    [[ $'\n'$sources$'\n' != *$'\n'$source$'\n'* ]] || echo "$name"
  done | xargs -r dpkg-query -L
}

# The sysroot's lists are named PACKAGE@SOURCE.
of_target() {
  local name list
  for name; do
    for list in "$lists/target/$name"@*; do
      sed "s#^\.#$place#" "$lists"/target/*@"${list##*@}"
    done
  done
}

# A record is named PACKAGE-VERSION-BUILD.json. A dependency with the same version counts too.
of_conda() {
  local name record other version
  for name; do
    for record in "$place/conda-meta/$name"-*.json; do
      [[ ${record%-*-*} == "$place/conda-meta/$name" ]] || continue
      version=${record%-*}
      for other in "$place"/conda-meta/*-"${version##*-}"-*.json; do
        name=${other##*/}
        [[ $other == "$record" ]] || grep -q "^ *\"${name%-*-*}[ \"]" "$record" || continue
        sed -n "/^ *\"files\": \[\$/,/^ *\]/s#^ *\"\([^\"]*\)\",\?\$#$place/\1#p" "$other"
      done
      name=${record##*/} name=${name%-*-*}
    done
  done
}

of_pip() {
  local name record
  for name; do
    find "$place"/lib/python*/site-packages -mindepth 2 -maxdepth 2 \
      -ipath "*/${name//-/[-_.]}-[0-9]*.dist-info/RECORD" | while read -r record; do
      sed "s#,[^,]*,[^,]*\$##; s#^#${record%/*/*}/#" "$record"
    done
  done
}

of_source() {
  cat "$lists/source/$1"
}

files=$("of_$kind" "$@" 2>/dev/null | grep '^/' | grep -vE '\.pyc?$|/share/(doc|man|locale)/')
[ -z "$files" ] || { echo "$files" && xargs -d '\n' realpath -mq <<<"$files"; } | sort -u
