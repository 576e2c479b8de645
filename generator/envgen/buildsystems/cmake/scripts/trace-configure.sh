#!/bin/bash
# trace-configure BUILD_DIRECTORY [OPTION...]
# Configures again, aside, with a build directory's cache and these options, and goes on past what is
# not found. Prints CMake's trace of the project's files, its cache and the sources of its targets.
# trace.py reads that.
build=$(realpath -- "$1") scratch=$ENVGEN_STATE/traced
shift
trap 'rm -rf "$scratch"' EXIT
home=$("${0%/*}/copy-cache" "$build" "$scratch") || exit
cd "$scratch" || exit
mkdir -p .cmake/api/v1/query
touch .cmake/api/v1/query/codemodel-v2 trace

cat >lenient.cmake <<'CMAKE'
if(COMMAND envgen_sought)
  return()
endif()
function(envgen_sought)
endfunction()
function(message)
endfunction()
# A macro keeps the policies of its definition, and would hide those that a module sets for the
# Config file that it loads. An old project has not set the ones that such files' conditions need.
cmake_policy(PUSH)
cmake_policy(SET CMP0012 NEW)
cmake_policy(SET CMP0057 NEW)
macro(find_package)
  set(envgen_arguments ${ARGV})
  list(TRANSFORM envgen_arguments REPLACE "^REQUIRED$" COMPONENTS)
  _find_package(${envgen_arguments})
  string(TOUPPER "${ARGV0}" envgen_name)
  # CMake's own module for a package may first look for its Config file, and do without.
  if(CMAKE_CURRENT_LIST_FILE MATCHES "^/work/source" OR NOT CMAKE_FIND_PACKAGE_NAME)
    envgen_sought("${ARGV0}" "${${ARGV0}_FOUND}" "${${envgen_name}_FOUND}")
  endif()
endmacro()
cmake_policy(POP)
CMAKE

# shellcheck disable=SC2086 # it is a list of names
unset $ENVGEN_DOWNLOAD_VARIABLES
ENVGEN_UNWATCHED=1 timeout 60 cmake -S "$home" -B . -DFETCHCONTENT_FULLY_DISCONNECTED=ON \
  -DCMAKE_PROJECT_INCLUDE_BEFORE="$scratch/lenient.cmake" "$@" \
  --trace-expand --trace-format=json-v1 --trace-redirect=trace &>/dev/null </dev/null ||
  echo stopped

commands='envgen_sought|(else)?if|\w*option|find_\w+|pkg_\w+|project|(enable|check)_language'
commands+='|\w*add_\w+|\w*discover_\w+|target_(sources|link_libraries)|enable_testing|cuda_\w+'
{
  grep -aiE "\"cmd\":\"($commands)\"|\"CACHE\"|\"(FATAL|SEND)_ERROR\"" trace |
    grep -aE '"file":"/work/source|"cmd":"envgen_sought"' | head -c 10M
  echo
  sed 's/^/cache /' CMakeCache.txt
  cat /dev/null .cmake/api/v1/reply/target-*.json |
    sed -n 's/^\s*"path" : "\(.*\)",\?$/\1/p' | sort -u | sed "s|^[^/]|$home/&|; s/^/source /"
} | head -c 15M
exit 0
