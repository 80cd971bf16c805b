#!/bin/sh
# conda-forge's etcd is older than kubeadm expects, and would refuse two of its flags.
for flag; do
  shift
  case ${flag%%=*} in
    --feature-gates | --watch-progress-notify-interval) ;;
    *) set -- "$@" "$flag" ;;
  esac
done
exec real-etcd "$@"
