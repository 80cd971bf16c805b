#!/bin/bash
# sandbox.sh FOLDER CACHE [TYPE OPTIONS MOUNT_POINT]...
# Process 1 of a sandbox. It hides what the kubelet and containerd would change on the host, then holds the
# namespaces open. When it ends, the kernel ends everything else in them.
set -eu
# Anywhere else, what follows would take the host's own mounts away.
if (($$ != 1)); then
  echo "sandbox.sh runs only as process 1 of new namespaces." >&2
  exit 1
fi
folder=$1 cache=$2
shift 2

ip link set lo up

# Mounted from in here, each hierarchy has the sandbox's own group for its root.
umount --recursive /sys/fs/cgroup
mount -t tmpfs cgroups /sys/fs/cgroup
while (($#)); do
  mkdir -p "$3"
  mount -t "$1" -o "$2" cgroup "$3"
  shift 3
done

# cAdvisor names each tmpfs by its path, and the host's own paths do not belong in a fixture.
findmnt --types tmpfs --list --noheadings --output TARGET | sort --reverse | while read -r path; do
  [[ $path =~ ^/($|(dev|sys|proc|tmp|etc|usr)(/|$)) || $cache/ == "$path"/* ]] || umount --lazy "$path" || true
done

# The cache may lie under a folder that is about to be hidden, as in /var/lib/jenkins.
cd "$cache"
mkdir "$folder/lib"
mount --bind "$folder/lib" /var/lib
mount -t tmpfs logs /var/log
mount -t tmpfs run /run
if [[ ! -d $folder ]]; then
  mkdir -p "$cache"
  mount --no-canonicalize --bind . "$cache"
fi

pretend() {
  local copy
  copy=$(mktemp /run/pretend.XXXXXX)
  echo "$2" > "$copy"
  chmod a+r "$copy"
  mount --bind "$copy" "$1"
}
# These are not namespaced, and the kubelet sets each one that lacks the value it wants.
pretend /proc/sys/vm/overcommit_memory 1
pretend /proc/sys/vm/panic_on_oom 0
pretend /proc/sys/kernel/panic 10
pretend /proc/sys/kernel/panic_on_oops 1
pretend /proc/sys/kernel/keys/root_maxkeys 1000000
pretend /proc/sys/kernel/keys/root_maxbytes 25000000
# cAdvisor puts these in its labels.
for identity in /etc/machine-id /sys/class/dmi/id/product_uuid; do
  [[ ! -f $identity ]] || pretend "$identity" 00000000000000000000000000000001
done

mount --make-rshared /
echo "sandbox ready"

# Standard input closes when fixturegen ends, however it ends. A line on it asks for the sandbox to be kept.
if read -r _; then
  while :; do sleep 86400; done
fi
