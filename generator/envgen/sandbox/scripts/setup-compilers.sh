#!/bin/bash
# Sourced by setup-user, as root and with the image's own variables. Sets the compile cache up.
. /envgen/compile-cache
cache=${directory%/*}
[ -d "$cache/locks" ] || install -d -m 777 "$cache" "$directory" "$cache/locks"

own_compilers=($(type -P "$CC" "$CXX" || true))
own_nvcc=$(type -P nvcc || true)
text=$(cat "${own_compilers[@]}" </dev/null | md5sum)

mkdir -p /envgen/compilers/bin
for name in $shims ${shims:+"${CC##*/}" "${CXX##*/}"}; do
  if [ "$name" = nvcc ] && [ -n "$own_nvcc" ]; then
    # Makefiles look for the toolkit beside nvcc.
    toolkit=${own_nvcc%/bin/nvcc}
    [ "$toolkit" = /usr ] || cp -ns "$toolkit"/bin/* /envgen/compilers/bin 2>/dev/null || true
    find "$toolkit/" -mindepth 1 -maxdepth 1 ! -name bin -exec ln -st /envgen/compilers {} +
  fi
  if [ -n "$name" ] && type -P "$name" >/dev/null; then
    links+=("$name")
  fi
done
for name in "${links[@]}"; do
  ln -sf /envgen/bin/ccache "/envgen/compilers/bin/$name"
done

# This also dates the file: whatever is newer was changed in this container.
cat >>/envgen/compile-cache <<END
own_compilers=(${own_compilers[*]})
own_nvcc=$own_nvcc
compiler_id+=" ${text%% *}"
nvcc_id+=" ${text%% *}"
END
