#!/bin/bash
# Keeps the compile cache to its cap. `sizes` has a line for each entry that was added, so a cache
# that is under the cap is not listed. Nothing fails for this.
declare envgen_cache_dir envgen_cache_kib
# shellcheck source=/dev/null
. /envgen/settings
exec 2>/dev/null

if [[ -e $envgen_cache_dir/ccache ]]; then # what earlier releases kept here
  find "$envgen_cache_dir" -regextype egrep -maxdepth 2 \
    -regex "$envgen_cache_dir/(ccache|locks|(known|incoming|bazel-[0-9]+/disk)-[^/]*)" \
    -prune -exec rm -rf {} +
fi

objects=$envgen_cache_dir/objects
[[ -f $objects/sizes && ! -L $objects ]] || exit 0
read -r lines kib < <(
  awk '{ kib += int(($1 + 4095) / 4096) * 4 } END { printf "%d %.0f\n", NR, kib }' "$objects/sizes"
)
((kib > envgen_cache_kib || lines > 10000)) || exit 0

exec 9<"$objects"
flock -n 9 || exit 0
left=$((kib * 1024))
if ((kib > envgen_cache_kib)); then
  left=$(/envgen/remove-oldest "$objects" '[0-9a-f]{2}/[0-9a-f]{30}/[^/]+')
fi
# Other environments may have added entries meanwhile.
new=$(mktemp -p "$objects") || exit 0
{ echo "$left" && tail -n "+$((lines + 1))" "$objects/sizes"; } >"$new"
chmod 666 "$new" && mv -fT "$new" "$objects/sizes"
exit 0
