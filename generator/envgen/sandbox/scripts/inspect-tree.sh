#!/bin/bash
# After the last step: trims the compile cache, and prints `unread`.
/envgen/trim-cache
exec /envgen/unread
