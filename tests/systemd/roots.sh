# shellcheck shell=bash
# Makes Debian roots that the installer takes for Raspberry Pi OS. It is sourced, by clean-root and
# by tests/boot/build-root.
project=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")

inside() { # root, command, further options for unshare
  # shellcheck disable=SC2016
  unshare --mount "${@:3}" sh -c 'mount -t proc proc "$0/proc" && exec chroot "$0" env -i \
    PATH=/usr/local/bin:/usr/sbin:/usr/bin ${PIP_CERT:+PIP_CERT=/pip.crt} bash -euxc "$1"' "$1" "$2"
}

bare_root() { # suite, root
  [[ -f $2/etc/os-release && ! -d $2/debootstrap ]] ||
    debootstrap --variant=minbase --include=systemd,udev,ca-certificates "$1" "$2"
  echo force-unsafe-io >"$2/etc/dpkg/dpkg.cfg.d/quick"
  mkdir -p "$2/boot/firmware"
  printf 'camera_auto_detect=1\n[cm4]\notg_mode=1' >"$2/boot/firmware/config.txt"
  printf 'console=tty1 rootwait' >"$2/boot/firmware/cmdline.txt"
}

stand_in() { # root, module
  local tree=$1/stand-ins/$2 deb=$1/stand-ins/$2.deb
  mkdir -p "$tree/DEBIAN" "$tree/usr/lib/python3/dist-packages"
  echo "import numpy" >"$tree/usr/lib/python3/dist-packages/$2.py"
  printf '%s\n' "Package: python3-$2" "Version: 0" "Architecture: all" "Maintainer: none" \
    "Depends: python3-numpy, python3-pil" "Description: stand-in" >"$tree/DEBIAN/control"
  dpkg-deb --build "$tree" "$deb" >/dev/null
  cat "$tree/DEBIAN/control"
  printf 'Filename: ./%s.deb\nSize: %s\nSHA256: %s\n\n' "$2" \
    "$(stat -c %s "$deb")" "$(sha256sum <"$deb" | cut -c-64)"
}

# Debian lacks Raspberry Pi's picamera2 and lgpio packages, so empty ones stand in for them.
connect() { # root
  cp /etc/hosts /etc/resolv.conf "$1/etc"
  [[ -z ${PIP_CERT:-} ]] || cp "$PIP_CERT" "$1/pip.crt"
  mkdir -p "$1/stand-ins"
  { stand_in "$1" picamera2 && stand_in "$1" lgpio; } >"$1/stand-ins/Packages"
  echo "deb [trusted=yes] copy:/stand-ins ./" >"$1/etc/apt/sources.list.d/stand-ins.list"
}

# The working tree goes to /src, without the files that git ignores.
copy_source() { # root
  rm -rf "$1/src" && mkdir "$1/src"
  git -C "$project" ls-files -z --cached --others --exclude-standard |
    tar -C "$project" --null --ignore-failed-read -cT - | tar -xC "$1/src"
}
