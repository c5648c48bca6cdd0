#!/bin/sh
# Usage: run.sh FOLDER COMMAND...
# Installs what the browser tests lack, with conda-forge's geckodriver in FOLDER, and runs the
# command. Tests skip what could not be installed.
set -eu
mkdir -p "$1"
folder=$(cd "$1" && pwd)
shift
PATH=$PATH:$folder/gecko/bin
[ "$(id -u)" != 0 ] ||
    "$(dirname "$0")/../../quickstart" install-packages python3-selenium chromium chromium-driver \
        firefox-esr poppler-utils || :
command -v geckodriver >/dev/null || micromamba create -q -y -p "$folder/gecko" -c conda-forge geckodriver || :
# Browsers call home, so they get a network of their own where the system allows one.
if unshare --net --map-root-user ip link set lo up 2>/dev/null; then
    exec unshare --net --map-root-user sh -c 'ip link set lo up && exec "$@"' sh "$@"
fi
exec "$@"
