#!/bin/sh
# Usage: rsh.sh NODE COMMAND...
# mpirun's way to a node. Like ssh, it passes no environment on. A file NODE.env in the current
# folder stands for that node's login script.
node=$1
shift
exec nsenter --net="/run/netns/$node" --uts="/run/uts/$node" env -i PATH=/usr/bin:/bin \
    sh -c "if [ -f $node.env ]; then . ./$node.env; fi; $*"
