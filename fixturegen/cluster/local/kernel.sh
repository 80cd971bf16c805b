# Run by a process 1 that has its own mounts. It puts the settings of the host's kernel out of reach.

read_only() {
  mount --bind "$1" "$1"
  mount -o remount,bind,ro "$1"
}

pretend() {
  local copy
  copy=$(mktemp /run/pretend.XXXXXX)
  echo "$2" > "$copy"
  chmod a+r "$copy"
  mount --bind -o ro "$copy" "$1"
}

mount -o remount,bind,ro /sys
for path in /proc/{acpi,bus,driver,dynamic_debug,fs,irq,mtrr,scsi,sys,sysrq-trigger}; do
  [[ ! -e $path ]] || read_only "$path"
done
# These belong to the network namespace. The CNI plugins and kube-proxy set them.
mount --bind /proc/sys/net /proc/sys/net
mount -o remount,bind,rw /proc/sys/net

# The kubelet sets each of these that lacks the value it wants, and exits if it cannot.
pretend /proc/sys/vm/overcommit_memory 1
pretend /proc/sys/vm/panic_on_oom 0
pretend /proc/sys/kernel/panic 10
pretend /proc/sys/kernel/panic_on_oops 1
pretend /proc/sys/kernel/keys/root_maxkeys 1000000
pretend /proc/sys/kernel/keys/root_maxbytes 25000000
