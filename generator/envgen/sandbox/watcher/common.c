/* Text, hashes, files and the record, without libc's help. */
#include "common.h"
#include <sys/uio.h>

#define SEEN_SLOTS 65536

size_t length_of(const char *text) {
  size_t length = 0;
  while (text[length]) length++;
  return length;
}

int starts_with(const char *text, const char *start) {
  while (*start && *text == *start) text++, start++;
  return !*start;
}

int ends_with(const char *text, const char *end) {
  size_t whole = length_of(text), part = length_of(end);
  return whole >= part && starts_with(text + whole - part, end);
}

int equal(const char *one, const char *other) {
  while (*one && *one == *other) one++, other++;
  return *one == *other;
}

const char *base_name(const char *path) {
  const char *name = path;
  for (; *path; path++)
    if (*path == '/') name = path + 1;
  return name;
}

void append(char *text, size_t room, const char *more) {
  size_t length = length_of(text);
  while (*more && length + 1 < room) text[length++] = *more++;
  text[length] = 0;
}

const char *variable(char *const *environment, const char *name) {
  size_t length = length_of(name);
  for (; environment && *environment; environment++)
    if (starts_with(*environment, name) && (*environment)[length] == '=')
      return *environment + length + 1;
  return NULL;
}

static uint64_t scramble(uint64_t word) {
  word = (word ^ word >> 32) * 0xd6e8feb86659fd93u;
  word = (word ^ word >> 32) * 0xd6e8feb86659fd93u;
  return word ^ word >> 32;
}

/* For a given block this is a permutation of the hash, so no earlier byte is forgotten. */
static void hash_block(Hash *hash, uint64_t first, uint64_t second) {
  uint64_t low = scramble(hash->low ^ first), high = scramble(hash->high + second + 1);
  hash->low = low + high;
  hash->high = low + 2 * high;
}

/* The same bytes give the same hash on every processor, since qemu's guests make hashes too. */
static inline uint64_t little_endian(const unsigned char *at) {
  return (uint64_t)at[0] | (uint64_t)at[1] << 8 | (uint64_t)at[2] << 16 | (uint64_t)at[3] << 24 |
         (uint64_t)at[4] << 32 | (uint64_t)at[5] << 40 | (uint64_t)at[6] << 48 |
         (uint64_t)at[7] << 56;
}

void hash_bytes(Hash *hash, const void *bytes, size_t size) {
  const unsigned char *at = bytes;
  size_t left = size;
  for (; left >= 16; at += 16, left -= 16)
    hash_block(hash, little_endian(at), little_endian(at + 8));
  uint64_t first = 0, second = 0;
  for (size_t n = 0; n < left; n++) *(n < 8 ? &first : &second) |= (uint64_t)at[n] << n % 8 * 8;
  hash_block(hash, first, second);
  hash_block(hash, size, 0);
}

void hash_text(Hash *hash, const char *text) { hash_bytes(hash, text, length_of(text)); }

void spell_hash(Hash hash, char text[HASH_TEXT]) {
  for (int n = 0; n < 32; n++)
    text[n] = "0123456789abcdef"[(n < 16 ? hash.high : hash.low) >> n % 16 * 4 & 15];
  text[32] = 0;
}

int open_file(const char *path, int flags) {
  return syscall(SYS_openat, AT_FDCWD, path, flags | O_CLOEXEC | O_NONBLOCK | O_LARGEFILE, 0666);
}

void close_file(int file) {
  if (file >= 0) syscall(SYS_close, file);
}

size_t read_at(int file, uint64_t offset, void *bytes, size_t size) {
  if (syscall(SYS_lseek, file, (long)offset, SEEK_SET) < 0) return 0;
  long count = syscall(SYS_read, file, bytes, size);
  return count < 0 ? 0 : count;
}

int path_of(int file, char path[PATH_MAX]) {
  char link[32], digits[12], *digit = digits + sizeof digits;
  *--digit = 0;
  do *--digit = '0' + file % 10;
  while (file /= 10);
  link[0] = 0;
  append(link, sizeof link, "/proc/self/fd/");
  append(link, sizeof link, digit);
  long length = syscall(SYS_readlinkat, AT_FDCWD, link, path, PATH_MAX - 1);
  path[length < 0 ? 0 : length] = 0;
  return length > 0;
}

int find_program(const char *name, const char *search_path, char found[PATH_MAX]) {
  const char *directory = search_path ? search_path : "/bin:/usr/bin";
  if (base_name(name) != name) directory = "";
  do {
    size_t length = 0;
    while (*directory && *directory != ':' && length < PATH_MAX - 2) found[length++] = *directory++;
    if (length) found[length++] = '/';
    found[length] = 0;
    append(found, PATH_MAX, name);
    if (!syscall(SYS_faccessat, AT_FDCWD, found, X_OK)) return 1;
  } while (*directory++);
  found[0] = 0;
  return 0;
}

int is_system_path(const char *path) {
  static const char *const starts[] = {"/usr/", "/opt/",   "/bin/", "/sbin/",
                                       "/lib/", "/lib64/", "/etc/", "/envgen/"};
  for (size_t n = 0; n < sizeof starts / sizeof *starts; n++)
    if (starts_with(path, starts[n])) return 1;
  return 0;
}

int write_fields(int file, const Field *fields) {
  struct iovec pieces[12], *piece = pieces;
  long size = 0;
  for (; fields->name; fields++) {
    piece->iov_base = (char *)fields->name, piece->iov_len = length_of(fields->name);
    size += piece++->iov_len;
    piece->iov_base = (char *)"=", piece->iov_len = 1;
    size += piece++->iov_len;
    piece->iov_base = (char *)fields->value, piece->iov_len = length_of(fields->value) + 1;
    size += piece++->iov_len;
  }
  return syscall(SYS_writev, file, pieces, (long)(piece - pieces)) == size;
}

int open_record(Record *record) {
  record->events = open_file(RECORDING "/events", O_WRONLY | O_APPEND | O_NOFOLLOW);
  record->seen = record->events < 0 ? -1 : open_file(RECORDING "/seen", O_RDWR | O_NOFOLLOW);
  return record->events >= 0;
}

void close_record(Record *record) {
  close_file(record->events);
  close_file(record->seen);
}

/* `seen` is a table of hashes, which keeps the record small however many processes run. */
int is_new(Record *record, const char *name, const char *value, const char *detail) {
  Hash hash;
  uint64_t held = 0;
  hash.low = hash.high = 0;
  hash_text(&hash, name);
  hash_text(&hash, value);
  hash_text(&hash, detail);
  long offset = hash.high % SEEN_SLOTS * sizeof held;
  read_at(record->seen, offset, &held, sizeof held);
  if (held == hash.low) return 0;
  syscall(SYS_lseek, record->seen, offset, SEEK_SET);
  syscall(SYS_write, record->seen, &hash.low, sizeof held);
  return 1;
}
