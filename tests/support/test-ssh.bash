#!/usr/bin/env bash
# The tests' TDSCOPE_SSH: test-ssh.bash FOLDER ARGUMENTS-OF-SSH...
# FOLDER holds the far side's home, tmp and bin, and gets a record of each login. With TDSCOPE_TEST_SSH_CONFIG, which
# scripts/test-ssh sets, it runs the real ssh. Otherwise it starts the command on this machine, behind two pipes.
set -euo pipefail
folder=$1
arguments=("${@:2:$#-2}")
printf '%s\n' "${*:2}" >> "$folder/logins"
echo $$ > "$folder/link.pid"

quoted() { printf "'%s'" "${1//\'/\'\\\'\'}"; }
far="cd $(quoted "$folder") && echo \$\$ > server.pid && unset XDG_CACHE_HOME &&"
far+=" export HOME=\$PWD/home TMPDIR=\$PWD/tmp PATH=\$PWD/bin:/usr/bin:/bin && cd / && exec ${*: -1}"

if [[ -n ${TDSCOPE_TEST_SSH_CONFIG:-} ]]; then
  exec ssh -F "$TDSCOPE_TEST_SSH_CONFIG" "${arguments[@]}" "$far"
fi
# In a session of its own, since a real server is out of its client's reach too.
exec 3<&0
exec cat < <(exec setsid sh -c "$far" < <(exec cat <&3 2> /dev/null))
