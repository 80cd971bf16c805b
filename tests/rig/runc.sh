#!/bin/sh
# A privileged container asks for every capability, which fails on a host that has dropped CAP_SYS_RESOURCE.
option=
for word; do
  case $option in
    --bundle) sed -i 's/"CAP_SYS_RESOURCE",//g' "$word/config.json" ;;
    --process) sed -i 's/"CAP_SYS_RESOURCE",//g' "$word" ;;
  esac
  option=$word
done
exec runc "$@"
