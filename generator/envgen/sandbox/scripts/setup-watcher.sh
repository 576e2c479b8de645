#!/bin/bash
# As root and with the image's own variables, builds the watcher from /envgen/watcher/source, and has
# every process load it. What is built stays in the cache volume, for each compiler.
set -e
declare envgen_cache_dir envgen_watcher_id envgen_lacks_gpu
# shellcheck source=/dev/null
. /envgen/settings
[ -n "$envgen_watcher_id" ] || exit 0
host_compiler=${CC_FOR_BUILD:-${CC:-cc}}
type -P "$host_compiler" >/dev/null || exit 0

# Root's processes load these too, so no step may replace them.
chmod 1777 "$envgen_cache_dir"
kept=$envgen_cache_dir/watcher
[[ -e $kept || -L $kept ]] || mkdir -p "$kept"
[[ -O $kept && ! -L $kept ]] || rm -rf "$kept"
kept+=/$envgen_watcher_id
[ -d "$kept" ] || mkdir -p "$kept"
objects=$envgen_cache_dir/objects
[ -d "$objects" ] || install -d -m 777 "$objects"
for name in lock sizes; do
  if [[ ! -e $objects/$name && ! -L $objects/$name ]]; then
    install -m 666 /dev/null "$kept/$name.$HOSTNAME"
    /envgen/publish "$kept/$name.$HOSTNAME" "$objects/$name"
  fi
done

# build NAME COMPILER ARGUMENT...
build() {
  local name=$1
  shift
  [ ! -e "$kept/$name" ] || return 0
  env -u LIBRARY_PATH -u LD_RUN_PATH "$@" -std=gnu11 -O"${level:-1}" -w -U_FORTIFY_SOURCE -fvisibility=hidden \
    -o "$kept/$name.$HOSTNAME" && /envgen/publish "$kept/$name.$HOSTNAME" "$kept/$name"
}

cd /envgen/watcher/source
library=(-shared -fPIC -fno-builtin -nodefaultlibs common.c)
watch=("${library[@]}" binary.c watch.c -ldl -lc)
build launcher "$host_compiler" common.c binary.c lists.c command.c flags.c run.c cache.c launcher.c &
build trace.so "$host_compiler" "${library[@]}" trace.c -ldl -lc
build watch.so "$host_compiler" "${watch[@]}"
wait $!

# gcc's address sanitizer refuses to start unless the first library has "libasan.so" in its name,
# and clang's refuses if any has it in its real path.
libraries=/envgen/watcher/before-libasan.so
mkdir -p /envgen/watcher/libraries/lib{64,/"$HOSTTYPE"-linux-gnu}
ln -sfT libraries $libraries
cp "$kept"/{launcher,trace.so,watch.so} /envgen/watcher
for directory in lib lib64 "lib/$HOSTTYPE-linux-gnu"; do
  ln -f /envgen/watcher/watch.so "$libraries/$directory"
done

# The loader complains of a library that it cannot load, so other processors need their own.
others=
[ ! -e /etc/ld.so.preload ] || others=$(</etc/ld.so.preload)
if [ -e /lib/ld-linux.so.2 ]; then
  build i386.so "$host_compiler" -m32 -DGUEST "${watch[@]}" -lgcc 2>/dev/null ||
    build i386.so "$host_compiler" -m32 -shared -nostdlib -x c /dev/null
  for directory in lib32 lib/i386-linux-gnu; do
    install -D "$kept/i386.so" "$libraries/$directory/watch.so"
  done
elif [ -n "$envgen_lacks_gpu" ]; then
  level=2 build driver.so "$host_compiler" "${library[@]}" driver.c -ldl -lc
  cp "$kept/driver.so" /envgen/watcher
  others="/envgen/watcher/driver.so $others"
fi
if [ -n "$ENVGEN_SYSROOT" ]; then # qemu shows a program the sysroot's file in place of the host's
  build guest.so "$CC" -DGUEST "${watch[@]}" -lgcc
  cp "$kept/guest.so" "$libraries"
  echo "$libraries/guest.so $others" >"$ENVGEN_SYSROOT/etc/ld.so.preload"
fi
shopt -s nullglob
for directory in /usr/*-linux-*/lib; do # for a project that runs qemu itself
  mkdir -p "${directory%/lib}/etc" && : >>"${directory%/lib}/etc/ld.so.preload"
done
echo "$libraries/\$LIB/watch.so $others" >/etc/ld.so.preload

# The compiler would ignore a -I of the toolkit's own directory, where that is a system directory.
mkdir -p /envgen/watcher/toolkit
for headers in "${CUDA_HOME:-/usr/local/cuda}"/include/{,cccl/}{cub,thrust}; do
  [ ! -d "$headers" ] || ln -sf "$headers" /envgen/watcher/toolkit
done

# The environment's compilers may be scripts, so each is asked which program it runs.
program_of() {
  ENVGEN_NAME_PROGRAM=1 "$1" 2>/dev/null </dev/null || true
}
own=$(for name in "${CC:-cc}" "${CXX:-c++}" nvcc; do program_of "$name"; done)
{
  while read -r program; do
    [[ $program != /* ]] || printf 'own=%s\0' "$program"
  done <<<"$own"
  if [[ -n $CC_FOR_BUILD && $own == *"$(program_of "$CC_FOR_BUILD")"* ]]; then
    printf 'serves-host=yes\0'
  fi
} >>/envgen/watcher-settings # which also dates it: whatever is newer was changed in this container
