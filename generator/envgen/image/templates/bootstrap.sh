# Turn Debian's unpacked essential packages into an installed system. $1 is the release's name.
set -eu
export PATH=/usr/sbin:/usr/bin:/sbin:/bin

# As in Debian's slim images: no manuals, and no service starts when it is installed.
printf '%s\n' force-unsafe-io 'path-exclude /usr/share/man/*/*' 'path-exclude /usr/share/info/*' \
    'path-exclude /usr/share/locale/*/LC_MESSAGES/*' 'path-exclude /usr/share/doc/*/changelog*' \
    >/etc/dpkg/dpkg.cfg.d/envgen
printf '#!/bin/sh\nexit 101\n' >/usr/sbin/policy-rc.d
chmod 755 /usr/sbin/policy-rc.d

# The essential packages assume one another, so the few that the others' scripts use go first.
mkdir -p /var/lib/dpkg
touch /var/lib/dpkg/status
ln -s mawk /usr/bin/awk
for package in base-passwd base-files dpkg libc6 perl-base; do
    dpkg --force-depends --install /files/"$package"_*.deb
done
rm /usr/bin/awk
dpkg --force-depends --install /files/mawk_*.deb /files/debconf_*.deb
dpkg --force-depends --skip-same-version --unpack /files/*.deb
dpkg --force-depends --force-configure-any --configure --pending

# The mirror is the one in apt's own example, so the image is the same whichever mirror fed it.
mirror=$(grep -ohE -m1 'http://\S+/debian\b' /usr/share/doc/apt/examples/*sources*)
printf 'deb %s main\n' "$mirror $1" "$mirror $1-updates" "$mirror-security $1-security" \
    >/etc/apt/sources.list
