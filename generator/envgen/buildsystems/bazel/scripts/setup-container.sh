#!/bin/bash
# setup-container UID
# As root, points Bazel at the cache volume, and has it trust the proxy that records downloads.
set -e
type -P bazel >/dev/null || exit 0
declare envgen_relayed envgen_java_trust_store envgen_cache_dir
# shellcheck source=/dev/null
. /envgen/settings
cache=$envgen_cache_dir/bazel-$1

[ -n "$envgen_relayed" ] || /envgen/remove-oldest "$cache/repositories" 'content_addressable/.*' >/dev/null

{
  # The store takes the place of its repository cache, whose answers would go unrecorded.
  repositories=$cache/repositories
  [ -z "$envgen_relayed" ] || repositories=
  for command in build fetch query; do
    echo "$command --repository_cache=$repositories"
  done

  # The watcher writes there: the record, the compile cache and a sanitizer's reports.
  for directory in /work/.envgen /envgen/run "$envgen_cache_dir"; do
    [ ! -d "$directory" ] || echo "build --sandbox_writable_path=$directory"
  done

  if [ -n "$envgen_java_trust_store" ]; then
    printf 'startup --host_jvm_args=-Djavax.net.ssl.trustStore%s\n' \
      "=$envgen_java_trust_store" Password=changeit Type=PKCS12
  fi
} >>/etc/bazel.bazelrc
