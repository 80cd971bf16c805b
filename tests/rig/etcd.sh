#!/bin/sh
# conda-forge's etcd is older than kubeadm expects. It lacks one of its flags, and has another under an older name.
for flag; do
  shift
  case ${flag%%=*} in
    --feature-gates) ;;
    --watch-progress-notify-interval) set -- "$@" "--experimental-${flag#--}" ;;
    *) set -- "$@" "$flag" ;;
  esac
done
exec real-etcd "$@"
