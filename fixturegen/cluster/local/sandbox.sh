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
kernel=$(< "${0%/*}/kernel.sh") # Read now, as this package may lie under a folder that is hidden below.

ip link set lo up

# The host's cgroups go, with debugfs, the EFI variables and all else that is mounted below /sys.
findmnt --submounts --list --noheadings --output TARGET /sys | sort --reverse | while read -r path; do
  [[ $path == /sys ]] || umount --lazy "$path"
done
# Mounted from in here, each hierarchy has the sandbox's own group for its root.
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

# A /dev of its own has no disk, console or watchdog, not even for a privileged container. Only what is
# mounted onto it can be opened.
mkdir /run/dev
mount -t tmpfs -o nodev,mode=755 dev /run/dev
mkdir /run/dev/{pts,shm}
mount -t devpts -o newinstance,ptmxmode=666 devpts /run/dev/pts
mount -t tmpfs shm /run/dev/shm
touch /run/dev/{null,zero,full,random,urandom,tty,kmsg}
for device in null zero full random urandom tty; do mount --bind "/dev/$device" "/run/dev/$device"; done
mount --bind /dev/null /run/dev/kmsg # The kubelet must be able to open the kernel's log.
ln -s pts/ptmx /proc/self/fd /run/dev
ln -s fd/0 /run/dev/stdin && ln -s fd/1 /run/dev/stdout && ln -s fd/2 /run/dev/stderr
# cAdvisor looks at the device of a btrfs, and never opens it.
findmnt --types btrfs --list --noheadings --nofsroot --output SOURCE | sort --unique | while read -r disk; do
  [[ ! -b $disk ]] || cp --recursive --dereference --parents "$disk" /run
done
umount --lazy /dev
mount --move /run/dev /dev

if [[ ! -d $folder ]]; then
  mkdir -p "$cache"
  mount --no-canonicalize --bind . "$cache"
fi

eval "$kernel"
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
