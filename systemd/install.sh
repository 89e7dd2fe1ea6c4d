#!/bin/bash
# Installs or upgrades Holocyte on 64-bit Raspberry Pi OS. It never touches /var/lib/holocyte,
# and the version in use is replaced only after the new one has passed its checks.
#
# Each version lives in a folder of its own, /opt/holocyte/venv-*, with its system files and this
# script in systemd/. An update from a stick (device/update/) runs two parts alone, and every
# later version must keep them:
#   install.sh --wheels DIR --prepare FOLDER   builds and checks a version, and changes nothing else
#   FOLDER/systemd/install.sh --configure      puts that version's system files in place
set -euo pipefail
umask 022

USAGE="usage: sudo $0 [--instrument NAME|FILE] [--update-key FILE] [--save DIR | --wheels DIR]
  --instrument  imx219, imx477, ov9281, off-axis or a YAML file; needed the first time
  --update-key  the public SSH key that signs updates; without one, every update is refused
  --save DIR    also keep everything that was downloaded, for Pis without a network
  --wheels DIR  install from such a folder, without a network"
PACKAGES=(
  python3-venv python3-numpy python3-picamera2 python3-lgpio util-linux-extra
  libegl1 libgl1 libx11-6 libxkbcommon0 libfontconfig1 libdbus-1-3 libdrm2 fonts-noto-core
  fonts-noto-cjk libgssapi-krb5-2 openssh-client dosfstools exfatprogs
)
# Each file of this folder, and where it goes. Units need no line here.
SYSTEM_FILES=(
  holocyte-watchdog.conf:/etc/systemd/system.conf.d/holocyte-watchdog.conf
  holocyte-getty.conf:/etc/systemd/system/getty@tty1.service.d/holocyte.conf
  holocyte-journal.conf:/etc/systemd/journald.conf.d/90-holocyte.conf
  90-holocyte.rules:/etc/udev/rules.d/90-holocyte.rules
  holocyte-command:/usr/local/bin/holocyte
)
ENABLED=(holocyte.service holocyte-root.socket holocyte-update-undo.service)
PACKAGES_MISSING=3 # the exit status that device/update/system.py knows
HERE=$(dirname "$(realpath "$0")")
PREFIX=/opt/holocyte
SETTINGS=/etc/holocyte/instrument.yaml
KEYS=/etc/holocyte/update-keys
BOOT=/boot/firmware
instrument='' key='' save='' wheels='' venv=''

fail() {
  echo "install.sh: $1" >&2
  exit "${2:-1}"
}

read_options() {
  while (($#)); do
    case $1:${2:+given} in
      --instrument:given) instrument=$2 ;;
      --update-key:given) key=$2 ;;
      --prepare:given) venv=$2 ;;
      --save:given) save=$(realpath -m "$2") ;;
      --wheels:given) wheels=$(realpath -m "$2") ;;
      --help:* | -h:*) echo "$USAGE" && exit ;;
      *) fail "$USAGE" 2 ;;
    esac
    shift 2
  done
  [[ -z $save || -z $wheels ]] || fail "$USAGE" 2
  [[ -z $wheels || -d $wheels ]] || fail "$wheels is not a folder" 2
  [[ -n $instrument || -f $SETTINGS ]] || fail "say which instrument this is"$'\n'"$USAGE" 2
}

# One key a line, as ssh-keygen writes a .pub file, becomes ssh-keygen's list of allowed signers.
read_keys() {
  local kind body _
  [[ -f $key ]] || fail "$key is not a file" 2
  ! grep -q 'PRIVATE KEY' "$key" || fail "$key is a private key: give the .pub file" 2
  while read -r kind body _ || [[ -n $kind ]]; do
    [[ -n $kind && $kind != \#* ]] || continue
    ssh-keygen -l -f - <<<"$kind $body" >&2 || fail "$key is not a public SSH key" 2
    echo "holocyte $kind $body"
  done < <(tr -d '\r\0\357\273\277\376\377' <"$key") >"$scratch/keys" # as Windows may save it
  [[ -s $scratch/keys ]] || fail "$key holds no key" 2
}

check_system() {
  ((EUID == 0)) || fail "run this with sudo"
  [[ -f $BOOT/config.txt && -f $BOOT/cmdline.txt ]] || fail "this is not Raspberry Pi OS: no $BOOT"
  [[ $(getconf LONG_BIT) == 64 ]] || fail "64-bit Raspberry Pi OS is needed"
  case $(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release) in
    bookworm) PACKAGES+=(libglib2.0-0) ;;
    trixie) PACKAGES+=(libglib2.0-0t64) ;;
    *) fail "Raspberry Pi OS Bookworm or Trixie is needed" ;;
  esac
}

packages_present() {
  [[ $(dpkg-query -Wf '${db:Status-Status}\n' "${PACKAGES[@]}" 2>&1 | sort -u) == installed ]]
}

install_packages() {
  packages_present && return
  export DEBIAN_FRONTEND=noninteractive
  mkdir -p "$scratch/debs/partial"
  if [[ -n $wheels ]]; then
    compgen -G "$wheels/*.deb" >/dev/null || fail "install these with apt first: ${PACKAGES[*]}"
    # Through an index, apt takes only the files that it needs, and in a working order.
    echo "deb [trusted=yes] copy:$scratch/offline ./" >"$scratch/offline.list"
    ln -s "$wheels" "$scratch/offline"
    local offline=(-o "Dir::Etc::SourceList=$scratch/offline.list" -o Dir::Etc::SourceParts=-
      -o "Dir::State::Lists=$scratch/debs" -o APT::Sandbox::User=root)
    apt-get "${offline[@]}" -qq update
    apt-get "${offline[@]}" -qq install --no-install-recommends "${PACKAGES[@]}"
    return
  fi
  apt-get -qq update
  apt-get -qq install --no-install-recommends -o "Dir::Cache::archives=$scratch/debs" \
    -o APT::Keep-Downloaded-Packages=true -o APT::Sandbox::User=root "${PACKAGES[@]}"
  [[ -z $save ]] || save_packages
}

save_packages() {
  local deb name
  mkdir -p "$save"
  for deb in "$scratch"/debs/*.deb; do
    name=$(basename "$deb" | tr -d %)
    cp "$deb" "$save/$name"
    dpkg-deb --field "$deb"
    printf 'Filename: ./%s\nSize: %s\n' "$name" "$(stat -c %s "$deb")"
    printf 'SHA256: %s\n\n' "$(sha256sum <"$deb" | cut -d' ' -f1)"
  done >"$save/Packages"
}

build_environment() {
  chmod 755 "$venv"
  /usr/bin/python3 -m venv --system-site-packages "$venv"
  # The system's picamera2 is built against the system's NumPy, and breaks under any other.
  /usr/bin/python3 -Ic 'import numpy; print(f"numpy=={numpy.__version__}")' >"$scratch/numpy.txt"
  local pip=("$venv/bin/pip" --quiet --disable-pip-version-check --no-cache-dir)
  if [[ -z $wheels ]]; then
    wheels=$scratch/wheels
    mkdir "$scratch/source" # a copy, so that root leaves no build files in the user's folder
    (cd "$HERE/.." && cp -r device models calibration firmware_bridge setup.py pyproject.toml \
      README.md LICENSE "$scratch/source")
    "${pip[@]}" wheel --prefer-binary -c "$scratch/numpy.txt" -w "$wheels" "$scratch/source"
  fi
  "${pip[@]}" install --no-index --find-links "$wheels" -c "$scratch/numpy.txt" holocyte
  install -m 755 "$HERE/holocyte-root" "$venv/bin"
  mkdir "$venv/systemd"
  find "$HERE" -maxdepth 1 -type f \( -name '*holocyte*' -o -name install.sh \) ! -name '*.whl' \
    -exec install -m 644 -t "$venv/systemd" {} +
  chmod 755 "$venv"/systemd/{install.sh,holocyte-command}
  if [[ -n $save ]]; then
    mkdir -p "$save"
    rm -f "$save"/*.whl
    cp "$wheels"/*.whl "$venv"/systemd/* "$save"
  fi
}

add_user() {
  local group
  id holocyte &>/dev/null ||
    useradd --system --user-group --home-dir /var/lib/holocyte --shell /usr/sbin/nologin holocyte
  for group in video render input gpio; do
    groupadd --system --force $group
    usermod --append --groups $group holocyte
  done
  [[ -d /var/lib/holocyte ]] || install -d -m 750 -o holocyte -g holocyte /var/lib/holocyte
  # Root's, so that nothing can be written there without a drive.
  install -d -m 755 /media/holocyte
}

check_environment() {
  local shipped=("$venv"/lib/python3*/site-packages/calibration/instrument/shipped/"$instrument".yaml)
  [[ -f $instrument || ! -f ${shipped[0]} ]] || instrument=${shipped[0]}
  [[ -f ${instrument:=$SETTINGS} ]] || fail "no instrument file $instrument"$'\n'"$USAGE" 2
  install -m 644 "$instrument" "$scratch/instrument.yaml"
  # The service can write to its home, so nothing may be loaded from there outside its sandbox.
  local as_service=(env -C / runuser -u holocyte -- env HOME=/nonexistent)
  "${as_service[@]}" "$venv/bin/python" -c 'import ctypes, picamera2, PySide6.QtQuick
ctypes.CDLL(PySide6.__path__[0] + "/Qt/plugins/platforms/libqoffscreen.so")' ||
    fail "the camera or screen library does not load"
  "${as_service[@]}" "$venv/bin/holocyte" selftest --software --instrument "$scratch/instrument.yaml"
}

# A half-written unit or boot file would leave a Pi that does not start.
replace_file() {
  cmp -s "$1" "$2" && return
  cp "$1" "$2.new" && sync "$2.new" && mv "$2.new" "$2"
}

configure_boot() {
  local word line
  cp $BOOT/config.txt "$scratch/config.txt"
  grep -qx 'dtparam=strict_gpiod' $BOOT/config.txt ||
    printf '\n[all]\n# Holocyte: release a pin when its process dies.\ndtparam=strict_gpiod\n' \
      >>"$scratch/config.txt"
  replace_file "$scratch/config.txt" $BOOT/config.txt
  # The IMX477 would otherwise smooth away single pixels, even in raw frames.
  line=$(head -n 1 $BOOT/cmdline.txt | tr -d '\r')
  for word in imx477.dpc_enable=0 vt.global_cursor_default=0 consoleblank=0; do
    [[ " $line " == *" $word "* ]] || line+=" $word"
  done
  echo "$line" >"$scratch/cmdline.txt"
  replace_file "$scratch/cmdline.txt" $BOOT/cmdline.txt
}

# It can be run again after a power cut, and it removes what only another version installed.
configure_system() {
  local from=$1 listed=$PREFIX/system-files unit entry target targets=()
  for unit in "$from"/holocyte*.{service,socket}; do
    SYSTEM_FILES+=("${unit##*/}:/etc/systemd/system/${unit##*/}")
  done
  targets=("${SYSTEM_FILES[@]#*:}")
  touch $listed
  printf '%s\n' "${targets[@]}" | sort -u - $listed >$listed.new
  sync $listed.new && mv $listed.new $listed
  for entry in "${SYSTEM_FILES[@]}"; do
    target=${entry#*:}
    # The way back stays that of a version which is known to work.
    [[ $target != */holocyte-update-undo.service || ! -L $PREFIX/fallback ]] || continue
    mkdir -p "${target%/*}"
    replace_file "$from/${entry%%:*}" "$target"
  done
  printf '%s\n' "${targets[@]}" | sort | comm -13 - $listed | xargs -r -d '\n' rm -f
  find /etc/systemd/system -name 'holocyte*' -xtype l -delete
  systemctl --quiet --no-reload enable "${ENABLED[@]}"
  [[ ! -d /run/systemd/system ]] || systemctl daemon-reload
}

switch_over() {
  mkdir -p "$(dirname $SETTINGS)"
  [[ ! -f $SETTINGS ]] || cmp -s "$scratch/instrument.yaml" $SETTINGS || cp $SETTINGS $SETTINGS.old
  replace_file "$scratch/instrument.yaml" $SETTINGS
  [[ -z $key ]] || replace_file "$scratch/keys" $KEYS
  configure_system "$venv/systemd"
  sync
  ln -sfn "$venv" $PREFIX/next
  mv -T $PREFIX/next $PREFIX/current
  [[ ! -d /run/systemd/system ]] || systemctl try-restart holocyte.service
}

# Whether it ends well or badly, only the environment in use is kept.
tidy() {
  local old
  for old in "$PREFIX"/venv-*; do
    [[ $old -ef $PREFIX/current ]] || rm -rf "$old"
  done
  rm -rf "$scratch"
}

if [[ $* == --configure ]]; then
  configure_system "$HERE"
  exit
fi
read_options "$@"
check_system
if [[ -n $venv ]]; then
  scratch=$venv/scratch
  mkdir -p "$scratch"
  # apt cannot be undone after a power cut, so a stick never runs it.
  packages_present || fail "these must be installed: ${PACKAGES[*]}" $PACKAGES_MISSING
  build_environment
  check_environment
  rm -r "$scratch"
  exit
fi
exec 9>/run/holocyte-install.lock
flock --nonblock 9 || fail "another installer or an update is running"
[[ ! -L $PREFIX/fallback ]] || fail "an update was cut off: restart the Pi, which undoes it"
scratch=$(mktemp -d -p /var/tmp) # /tmp may be in memory
chmod 755 "$scratch"
trap tidy EXIT
install_packages
[[ -z $key ]] || read_keys
mkdir -p $PREFIX
venv=$(mktemp -d $PREFIX/venv-XXXXXX)
build_environment
add_user
check_environment
configure_boot
switch_over
sync
[[ -f $KEYS ]] || echo "No update key is installed, so this Pi refuses updates from a stick."
echo "Holocyte is installed. After a first installation, run: sudo reboot"
