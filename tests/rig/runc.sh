#!/bin/sh
# A privileged container asks for every capability. That fails for those that the sandbox drops, and for
# CAP_SYS_RESOURCE, which some hosts drop.
lacking='s/"CAP_(SYS_(RESOURCE|BOOT|MODULE|RAWIO|TIME|TTY_CONFIG)|SYSLOG)",//g'
option=
for word; do
  case $option in
    --bundle) sed -Ei "$lacking" "$word/config.json" ;;
    --process) sed -Ei "$lacking" "$word" ;;
  esac
  option=$word
done
exec runc "$@"
