#!/bin/bash
# generate-configure [--enable-maintainer-mode]
# Makes `configure` if it is missing, or if make would ask for an Automake that is not installed.
if [ -f configure ]; then
  version=$(sed -n "s/^am__api_version=['\"]*\([0-9.]*\).*/\1/p" configure)
  [ -n "$version" ] && ! type -P "automake-$version" >/dev/null || exit 0
  # Outside maintainer mode make regenerates nothing, and the macros for that may be elsewhere.
  [ -n "$1" ] || ! grep -q '^ *USE_MAINTAINER_MODE=no$' configure || exit 0
  # A git checkout dates its files by chance.
  for input in configure.ac m4/*.m4 $(find . -name .git -prune -o -name Makefile.am -print); do
    if [[ $input -nt ${input%.am}.in && $input == *.am ]] ||
      [[ $input != *.am && ($input -nt aclocal.m4 || aclocal.m4 -nt Makefile.in) ]]; then
      exec autoreconf --force --install
    fi
  done
  exit 0
fi

autoreconf --install && exit
# The project's own script may first make what autoreconf misses.
for script in autogen.sh bootstrap bootstrap.sh buildconf; do
  [ ! -f $script ] || NOCONFIGURE=1 exec bash ./$script
done
exit 1
