# sysroot.sh ROOT DEB...
# Unpacks another processor's packages below ROOT. Their scripts are not run.
set -e -f -o pipefail
root=$1
shift
mkdir -p "$root"/etc/alternatives "$root"/etc/alternatives-state
for name in bin sbin lib lib64; do
  mkdir -p "$root/usr/$name" && ln -sfn "usr/$name" "$root/$name"
done

# qemu shows a program what is here in place of the system's, so settings and data stay out.
for deb; do
  dpkg-deb --fsys-tarfile "$deb" | tar -x -C "$root" --keep-directory-symlink --anchored \
    --exclude=./{boot,dev,etc,home,opt,proc,root,run,sys,tmp,var} \
    --exclude=./usr/share/{doc,info,locale,man}
done

# dpkg keeps no lists here, so these tell which package a file is from.
mkdir -p /var/lib/envgen/target
for deb; do
  name=$(dpkg-deb --show --showformat '${Package}@${source:Package}' "$deb")
  dpkg-deb --fsys-tarfile "$deb" | tar -t >"/var/lib/envgen/target/$name"
done
find "$root" -type l -lname '/*' ! -lname "$root/*" -printf '%l %p\n' |
  while read -r destination link; do ln -sfn "$root$destination" "$link"; done
find "$root" -type f -name '*.pc' -exec sed -i -E "s#(=|-I|-L| )(/usr|/lib)\b#\1$root\2#g" {} +

# Libraries that can stand for each other, such as BLAS, get their usual names from their scripts.
# Only those calls are run, with the plain assignments before them.
alternative() {
  update-alternatives --quiet --log /dev/null --altdir "$root/etc/alternatives" \
    --admindir "$root/etc/alternatives-state" "${@/#\//$root/}"
}
plain='[-[:alnum:]_./+]'
for deb; do
  calls=$({ dpkg-deb --info "$deb" postinst 2>/dev/null || true; } |
    sed -e :a -e '/\\$/{N;s/\\\n/ /;ba}' | tr -d '"' | sed -En "s/^\s+//; /^\w+=$plain*\$/p
      s/^update-alternatives .*(--install($plain|\s|[\${}])*)\$/alternative \1/p")
  (eval "$calls") || true
done
