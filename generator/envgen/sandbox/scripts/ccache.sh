#!/bin/bash
# ccache COMPILER ARGUMENT...
# Stands before the real ccache, also under each compiler's name, and keeps it from a wrong hit.
# docs/architecture.md gives the reasons.
. /envgen/compile-cache # written by compile_cache.py and setup-compilers.sh
run=/work/.envgen/run
real=/usr/bin/ccache

export CCACHE_DIR=${CCACHE_DIR:-$directory} CCACHE_MAXSIZE=${CCACHE_MAXSIZE:-$max_size}
name=$0
while [ "${name##*/}" = ccache ]; do
  case ${1--} in -*) exec $real "$@" ;; esac
  name=$1
  shift
done

case $name in
/envgen/compilers/* | /usr/lib/ccache/*) name=${name##*/} ;;
esac
search=:$PATH:
search=${search//:\/envgen\/compilers\/bin:/:}
search=${search//:\/usr\/lib\/ccache:/:}
compiler=$name
if [[ $name != */* ]]; then
  compiler=$(PATH=${search:1:-1} type -P -- "$name")
fi
if [ -z "$compiler" ]; then
  echo "$name: command not found" >&2
  exit 127
fi

is_own_compiler() {
  local own
  for own in "${own_compilers[@]}"; do
    [[ $1 -ef $own ]] && return
  done
  return 1
}

# Whether a file is as the image has it, and so is covered by the image's tag.
is_from_image() {
  local mount
  for mount in "${mounts[@]}"; do
    [[ $1/ != "$mount"/* ]] || return
  done
  [[ $1 =~ ^/(usr|opt|bin|etc|lib)/ && ! $1 -nt /envgen/compile-cache ]]
}

# Sets `identity` to what tells this compiler from any other. Fails if nothing does.
identify() {
  local argument previous file
  [[ $mode != off && -z $ENVGEN_COMPILING ]] || return
  [[ ! /var/lib/dpkg/status -nt /envgen/compile-cache ]] || return
  [[ ! -e $ENVGEN_PREFIX/bin/as ]] || return
  is_from_image "$compiler" || return
  identity=$image
  is_own_compiler "$compiler" && identity=$compiler_id
  [[ $compiler -ef $own_nvcc ]] && identity=$nvcc_id

  for argument; do
    file=
    case $previous in
    -ccbin | --compiler-bindir | -B | --config | -specs | --specs | -load | -wrapper) file=$argument ;;
    esac
    case $argument in
    -c | -dc | --compile | --device-c) compiles=1 ;;
    -D* | -f*-map=*) ;;
    -fmodule* | *.[sS] | *.sx | assembler*) return 1 ;; # these read files that ccache does not see
    -B?*) file=${argument#-B} ;;
    -*=*) [ -f "${argument#*=}" ] && file=${argument#*=} ;;
    *.c | *.cc | *.cpp | *.cxx | *.C | *.c++ | *.cu) source=$argument ;;
    esac
    if [ -n "$file" ] && ! is_own_compiler "$file"; then
      is_from_image "$file" || return
      identity=$image
    fi
    previous=$argument
  done
  # A build system's probes are tiny, and most have a new path each time.
  case $PWD/$source in
  */CMakeScratch/* | */CMakeTmp/* | */CompilerId* | */meson-private/* | */conftest.*) return 1 ;;
  esac
  [ -n "$compiles" ] || return

  local variable
  for variable in ${!NVCC_@} ${!CCC_@} ${!GCC_@} ${!OMPI_C@} ${!MPICH_@} COMPILER_PATH; do
    identity+=" $variable=${!variable}"
  done
  identify_hardware "$@"
}

# `-march=native` means something else on each machine that shares the cache, so the processor
# joins the identity. Fails for nvcc's `-arch=native`, which depends on the GPU.
identify_hardware() {
  local argument previous start words="$identity $*"
  for argument; do
    case $previous:$argument in
    *:@*) words+=" $(<"${argument#@}")" ;;
    --options-file:* | -optf:*) words+=" $(<"$argument")" ;;
    *:--options-file=* | *:-optf=*) words+=" $(<"${argument#*=}")" ;;
    esac
    previous=$argument
  done 2>/dev/null
  read -rN2 start <"$compiler"
  [[ $start != '#!' ]] || words+=" $(<"$compiler")"

  [[ ! $words =~ (-arch|--gpu-architecture|--offload-arch|--cuda-gpu-arch)[=\ ]native ]] || return
  [[ $words == *=native* || $words == *-x[Hh]ost* ]] || return 0
  local varying='processor|cpu MHz|clock|bogomips|microcode|siblings|cpu cores|.*( |apic)id'
  identity+=" $(sed -E "/^$/q; /^($varying)\s*:/Id" /proc/cpuinfo | md5sum)"
}

# Prints every file that a step could have put in the compiler's way, less the compiler's outputs.
list_files() {
  find /work /tmp /var/tmp /dev/shm \( -name .git -o -path $run -o -path /work/.envgen/saved \
    -o -path '/tmp/cc??????*' -o -path '/tmp/tmpxft_*' \) -prune -o -type d -o -regextype egrep \
    -regex '.*(\.(o|d|a|so|so\.[0-9.]+|lo|la|lai|T?Po|T?Plo|tmp|log|trs|gcno|dwo|pyc)|/\.ninja_.*)' \
    -o ! -name '*.*' -type f -perm -u+x -cnewer $run/copied -o -printf '%p %l\n' 2>/dev/null
}

# Direct mode misses a header that newly exists. ccache adds this variable to the key of that mode
# alone, and C and C++ compilers ignore it. So a direct hit needs the same image and the same
# list of files, and anything else falls back on preprocessor mode.
allow_direct_mode() {
  local listing
  [[ $mode == direct && ! -e $run/too-many-files ]] || return
  listing=$(list_files)
  if ((${#listing} > 2000000)); then # listing them would cost what direct mode saves
    : >$run/too-many-files
    return 1
  fi
  listing=$(LC_ALL=C sort <<<"$listing" | md5sum)
  export OBJCPLUS_INCLUDE_PATH=${OBJCPLUS_INCLUDE_PATH:+$OBJCPLUS_INCLUDE_PATH:}/$image/${listing%% *}
}

# A Makefile that sets CFLAGS itself would go without the sanitizer, and pass.
if [[ -e /envgen/sanitizer && " $* " != *" -fsanitize="* && " $* " != " -v " ]] &&
  is_own_compiler "$compiler"; then
  set -- $(</envgen/sanitizer) "$@"
fi

source= compiles=
if ! identify "$@"; then
  ENVGEN_COMPILING=1 exec "$compiler" "$@"
fi
export ENVGEN_COMPILING=1 CCACHE_COMPILERCHECK=string:$identity
export CCACHE_UMASK=000 CCACHE_NOINODECACHE=1 CCACHE_TEMPDIR=$run/ccache
[ -z "$log" ] || export CCACHE_LOGFILE=$log
if allow_direct_mode; then
  unset CCACHE_NODIRECT
else
  export CCACHE_NODIRECT=1
fi
# Comments and macros can decide a warning. Keeping comments makes gcc's preprocessor three times
# as slow, so they count only where a warning can be an error.
if [[ ${compiler##*/} != nvcc && ($warnings_fail || " $* " =~ \ (-Werror|-+pedantic-errors|@)) ]]; then
  export CCACHE_COMMENTS=1
fi
[[ ! -f $source || $source == *:* ]] || export CCACHE_EXTRAFILES=${CCACHE_EXTRAFILES:+$CCACHE_EXTRAFILES:}$source

# A second environment with this very compilation waits for the first, and then has a hit.
checksum=$(cksum <<<"$identity $PWD $*")
lock=$directory/../locks/$((${checksum%% *} % 4096))
if [ ! -e "$lock" ]; then
  : >>"$lock" || exec $real "$compiler" "$@"
fi
exec flock --close "$lock" $real "$compiler" "$@"
