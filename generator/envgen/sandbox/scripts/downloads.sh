#!/bin/bash
# Sourced by with-env while the relay runs: sends every program's downloads to it.
ENVGEN_DOWNLOAD_VARIABLES=

set_for_downloads() {
  export "$1=$2"
  ENVGEN_DOWNLOAD_VARIABLES+=" $1"
}

for name in http_proxy https_proxy HTTP_PROXY HTTPS_PROXY; do
  set_for_downloads $name "http://127.0.0.1:$(</envgen/run/port)"
done
for name in no_proxy NO_PROXY; do
  set_for_downloads $name "$envgen_no_proxy"
done
for name in SSL_CERT_FILE REQUESTS_CA_BUNDLE CURL_CA_BUNDLE GIT_SSL_CAINFO PIP_CERT \
  NODE_EXTRA_CA_CERTS CARGO_HTTP_CAINFO; do
  set_for_downloads $name /envgen/certificates.pem
done
set_for_downloads HF_HUB_DISABLE_XET 1 # its parts of files have links that last only minutes
set_for_downloads HF_HUB_DISABLE_TELEMETRY 1 # it fetches a list that changes
set_for_downloads PIP_NO_CACHE_DIR 1 # what it answered would go unrecorded
export ENVGEN_DOWNLOAD_VARIABLES
