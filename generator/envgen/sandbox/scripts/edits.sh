#!/bin/bash
# edits begin | list | diff BUILD_DIR
# As root, records the source of a copied tree, and later prints a patch of what was edited there.
# `list` prints the source's files, for `step` to tell which ones it has made.
set -e -o pipefail
. /envgen/settings
record=/work/.envgen/edits
sources=/work/.envgen/run/sources
export LC_ALL=C HOME=/nonexistent GIT_CONFIG_NOSYSTEM=1 GIT_DIR=$record/git
cd -P /work/source 2>/dev/null || exit 0
GIT_WORK_TREE=$PWD
# The patch's paths start from the top of the repository, as `git apply` needs.
[ ! -L /work/source ] || GIT_WORK_TREE=/work/source-repository
export GIT_WORK_TREE

list() {
  { find . -name .git -prune -o \( -type f -o -type l \) -printf '%P\0' 2>/dev/null || true; } |
    sort -z
}

git() {
  command git -c core.compression=0 -c core.quotePath=false -c core.autocrlf=false "$@"
}

# Whether a new file is binary, or lies in a directory that a tool has marked as its own.
is_output() {
  local directory=$1 marker
  [[ $1 != "$build"/* ]] || return 0
  while [[ $directory == */* ]]; do
    directory=${directory%/*}
    for marker in ${envgen_build_markers?} CACHEDIR.TAG; do
      if [ -e "./$directory/$marker" ] && ! grep -qzxF -- "$directory/$marker" "$record/sources"; then
        return 0
      fi
    done
  done
  [[ ! -L $1 && -s $1 ]] && ! grep -qI '' "./$1"
}

# Prints the new files that neither the test nor a `step` has made, and that git does not ignore.
new_files() {
  local name
  list | comm -z23 - <(sort -zu "$record/present" "$record/built") >"$record/new"
  sed -z 's|^|./|' "$record/new" | { git check-ignore --no-index -z --stdin || true; } 2>/dev/null |
    sed -z 's|^\./||' | sort -z | comm -z23 "$record/new" - |
    while IFS= read -rd '' name; do
      is_output "$name" || printf '%s\0' "$name"
    done
}

case $1 in
list) list ;;
begin)
  [ ! -e $record/tree ] || exit 0
  rm -rf $record
  mkdir -p $record
  git init -q --template=
  mkdir "$GIT_DIR/info"
  echo '* -text -filter -ident -working-tree-encoding !eol !diff' >"$GIT_DIR/info/attributes"
  list >$record/present
  [ -f $sources ] || sources=$record/present
  sort -z $sources | comm -z12 - $record/present >$record/sources
  install -m 666 /dev/null $record/built
  git update-index --add -z --stdin <$record/sources
  git write-tree >$record/tree.new
  mv $record/tree.new $record/tree
  ;;
diff)
  [ -e $record/tree ] || exit 0
  build=$2
  export GIT_INDEX_FILE=$record/index
  rm -f $record/index.lock
  cp -p "$GIT_DIR/index" $record/index
  list | comm -z23 $record/sources - | git update-index --force-remove -z --stdin
  { list | comm -z12 $record/sources - && new_files; } |
    git update-index --add --replace -z --stdin 2>/dev/null
  git diff-index --cached --patch --binary --no-renames "$(<$record/tree)"
  ;;
esac
