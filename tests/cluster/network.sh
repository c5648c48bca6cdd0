#!/bin/sh
# Usage: network.sh NODE...
# The first process of the cluster's namespaces. Makes the nodes, prints "ready", and lasts until
# its input closes; the kernel then ends every process in the cluster.
set -eu

mount -t tmpfs cluster /run
mkdir /run/netns /run/uts /run/sshd /run/munge
hostname head
printf '127.0.0.1 localhost\n192.0.2.1 head\n' >/run/hosts
mount --bind /run/hosts /etc/hosts
ip link set lo up
ip link add switch type bridge
ip address add 192.0.2.1/24 dev switch
ip link set switch up

number=1
for node; do
    number=$((number + 1))
    echo "192.0.2.$number $node" >>/run/hosts
    touch "/run/netns/$node" "/run/uts/$node"
    unshare --net="/run/netns/$node" --uts="/run/uts/$node" hostname "$node"
    ip link add "$node" master switch up type veth peer name eth0 netns "$node"
    nsenter --net="/run/netns/$node" sh -ec "ip link set lo up
        ip address add 192.0.2.$number/24 dev eth0
        ip link set eth0 up"
done

echo ready
# Waiting for a child also reaps the orphans that daemons leave.
cat >/dev/null
