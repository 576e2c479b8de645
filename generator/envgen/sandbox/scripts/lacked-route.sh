#!/bin/bash
# lacked-route STEP
# Prints each program that found no network in a step, and the host that it wanted, as fields of the
# build record. Fails if nothing in this container has tried to use a network.
grep -azE '^(unrouted|host)=' "/work/.envgen/record/$1/events" 2>/dev/null && exit
awk '$1 == "Ip:" && column { exit !($column > 0) }
  $1 == "Ip:" { for (n = 1; n <= NF; n++) if ($n == "OutNoRoutes") column = n }' /proc/net/snmp
