#!/bin/sh
# Runs `frameshave-mpi search ARGUMENTS` on two ranks that can reach each other only over TCP, and kills the
# second once the file AFTER exists, unless that is "-".
# Usage: unshare -Urnm two_hosts.sh AFTER ARGUMENTS. All that it makes goes away with those namespaces.
set -eu
PATH=$PATH:/usr/sbin:/sbin
after=$1
shift
mount -t tmpfs none /run
ip netns add far
ip link add name near type veth peer name far netns far
ip address add 10.0.0.1/24 dev near
ip -n far address add 10.0.0.2/24 dev far
for link in lo near; do ip link set $link up; done
for link in lo far; do ip -n far link set $link up; done

# This takes the place of ssh. With a name of its own, the far host does not share MPI's session files.
cat >reach <<'END'
#!/bin/sh
shift
exec ip netns exec far unshare -u sh -c "hostname far; $*"
END
cat >rank <<'END'
#!/bin/sh
echo $$ >"rank$OMPI_COMM_WORLD_RANK.pid"
readlink /proc/self/ns/net >"rank$OMPI_COMM_WORLD_RANK.net"
exec "$@"
END
chmod +x reach rank

TMPDIR=/run mpirun --allow-run-as-root --host 10.0.0.1,10.0.0.2 -n 2 --bind-to none --mca plm_rsh_agent "$PWD/reach" \
  --mca pml ob1 --mca btl self,tcp --mca btl_tcp_if_include 10.0.0.0/24 --mca oob_tcp_if_include 10.0.0.0/24 \
  --mca mpi_yield_when_idle 1 "$PWD/rank" "$(command -v frameshave-mpi)" search "$@" &
if [ "$after" != - ]; then
  while kill -0 $! && [ ! -f "$after" ]; do sleep 0.01; done
  kill -KILL "$(cat rank1.pid)"
fi
wait $!
